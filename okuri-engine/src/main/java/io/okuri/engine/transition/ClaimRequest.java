package io.okuri.engine.transition;

import io.okuri.ReceiveOptions;
import io.okuri.engine.model.Hold;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongPredicate;

/**
 * What one receiver asks for.
 *
 * @param perGroup the most messages of one FIFO group
 * @param maxBytes about how much it may have to read. The first message always fits
 * @param visibility if it is not the queue's own
 * @param worker the worker that asks, if it is one
 */
public record ClaimRequest(
    int max,
    int perGroup,
    long maxBytes,
    Optional<Duration> visibility,
    Optional<Claimant> worker) {
  /** As a count of suspects: so many that no more may be taken. */
  public static final long NO_MORE_SUSPECTS = Integer.MAX_VALUE;

  /**
   * A worker, and what it has already.
   *
   * @param id names its leases
   * @param holdsToken whether it is still working on a claim. It does not take that over from
   *     itself, though an outage has let the lease lapse
   * @param suspects how many messages it has of which one may be killing its holders
   */
  public record Claimant(UUID id, LongPredicate holdsToken, long suspects) {
    boolean holds(Hold hold) {
      return hold.lease().filter(lease -> lease.id().equals(id)).isPresent()
          && holdsToken.test(hold.status().token());
    }
  }

  public static ClaimRequest of(ReceiveOptions options) {
    return new ClaimRequest(
        options.max(), options.max(), Long.MAX_VALUE, options.visibility(), Optional.empty());
  }

  public ClaimRequest within(long bytes) {
    return new ClaimRequest(max, perGroup, Math.min(maxBytes, bytes), visibility, worker);
  }

  public long suspectsHeld() {
    return worker.map(Claimant::suspects).orElse(0L);
  }
}
