package io.okuri.engine.transition;

import io.okuri.ReceiveOptions;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * What one receiver asks for.
 *
 * @param perGroup the most messages of one FIFO group
 * @param maxBytes about how much it may have to read. The first message always fits
 * @param visibility if it is not the queue's own
 * @param sqsRules see {@link ReceiveOptions#withSqsRules}
 * @param worker the worker that asks, if it is one
 * @param remote for each shard, who is asking if that is another node. Otherwise empty
 */
public record ClaimRequest(
    int max,
    int perGroup,
    long maxBytes,
    Optional<Duration> visibility,
    boolean sqsRules,
    Optional<Claimant> worker,
    List<Receiver> remote) {
  /** As a count of suspects: so many that no more may be taken. */
  public static final long NO_MORE_SUSPECTS = Integer.MAX_VALUE;

  /**
   * A worker, and what it has already.
   *
   * @param id names its leases
   * @param tokens the claims that it is still working on. It does not take those over from itself,
   *     though an outage has let the lease lapse
   * @param suspects how many messages it has of which one may be killing its holders
   */
  public record Claimant(UUID id, Positions tokens, long suspects) {
    boolean holds(Hold hold) {
      return hold.lease().filter(lease -> lease.id().equals(id)).isPresent()
          && tokens.contains(hold.status().token());
    }
  }

  /**
   * A node, as it receives from one shard.
   *
   * @param holder what its holds are to call it
   * @param suspectAllowance how many suspects its receivers have shown that they can be trusted
   *     with
   * @param unreadable by lane, the positions that it knows to be damaged
   */
  public record Receiver(long holder, long suspectAllowance, Map<Long, Positions> unreadable) {}

  public static ClaimRequest of(ReceiveOptions options) {
    return new ClaimRequest(
        options.max(),
        options.max(),
        Long.MAX_VALUE,
        options.visibility(),
        options.sqsRules(),
        Optional.empty(),
        List.of());
  }

  public ClaimRequest within(long bytes) {
    return new ClaimRequest(
        max, perGroup, Math.min(maxBytes, bytes), visibility, sqsRules, worker, remote);
  }

  public ClaimRequest atMost(long messages) {
    return new ClaimRequest(
        (int) Math.min(max, messages), perGroup, maxBytes, visibility, sqsRules, worker, remote);
  }

  public ClaimRequest from(List<Receiver> node) {
    return new ClaimRequest(max, perGroup, maxBytes, visibility, sqsRules, worker, node);
  }

  public long suspectsHeld() {
    return worker.map(Claimant::suspects).orElse(0L);
  }
}
