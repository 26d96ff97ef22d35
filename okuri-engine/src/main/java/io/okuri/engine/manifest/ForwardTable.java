package io.okuri.engine.manifest;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What keeps a forward from being applied twice: each node's last one, oldest first.
 *
 * @param remembersFrom the records with a lower token than this may have been dropped
 */
public record ForwardTable(List<ForwardRecord> records, long remembersFrom) {
  public static final ForwardTable NONE = new ForwardTable(List.of(), 0);

  public ForwardTable {
    records = List.copyOf(records);
  }

  public Optional<ForwardRecord> lastOf(long node) {
    return records.stream().filter(record -> record.node() == node).findFirst();
  }

  /**
   * Whether a forward may have been decided and then forgotten. Once true, it stays true.
   *
   * @param knownToken the shard's next token at some time before the forward was made
   */
  public boolean mayHaveForgotten(long node, long knownToken) {
    return knownToken < remembersFrom && lastOf(node).isEmpty();
  }

  /** With a node's newest record, and without the oldest if they do not all fit. */
  public ForwardTable plus(ForwardRecord newest, int maxBytes) {
    List<ForwardRecord> all = new ArrayList<>(records);
    all.removeIf(record -> record.node() == newest.node());
    all.add(newest);
    long bytes = all.stream().mapToLong(ForwardRecord::bytes).sum();
    int dropped = 0;
    while (bytes > maxBytes && dropped < all.size() - 1) {
      bytes -= all.get(dropped++).bytes();
    }
    return new ForwardTable(all, remembersFrom).withoutFirst(dropped);
  }

  public ForwardTable liveAt(Instant now) {
    return withoutFirst(
        (int) records.stream().takeWhile(record -> !record.live().contains(now)).count());
  }

  /** As {@link #liveAt}, for a writer whose clock no coordinator has checked. */
  public ForwardTable withoutLongExpired(Instant now) {
    Instant longAgo = now.minus(Duration.ofHours(1));
    return withoutFirst(
        (int) records.stream().takeWhile(record -> record.live().end().isBefore(longAgo)).count());
  }

  private ForwardTable withoutFirst(int count) {
    return count == 0
        ? this
        : new ForwardTable(
            records.subList(count, records.size()), records.get(count - 1).token() + 1);
  }
}
