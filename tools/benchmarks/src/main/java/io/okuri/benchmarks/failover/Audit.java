package io.okuri.benchmarks.failover;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Accounts for one queue's messages, which each sender numbers from 0. Thread-safe. */
final class Audit {
  private final boolean ordered;
  private final Map<String, Integer> issued = new HashMap<>();
  private final Map<String, BitSet> handled = new HashMap<>();
  private final Map<String, BitSet> firstAttempts = new HashMap<>();
  private long redeliveries;
  private @Nullable IllegalStateException violation;

  /** With whether each sender's messages must be handled in order. */
  Audit(boolean ordered) {
    this.ordered = ordered;
  }

  boolean isOrdered() {
    return ordered;
  }

  /** The number of a sender's next message, which must now be handled. */
  synchronized int issue(String sender) {
    return issued.merge(sender, 1, Integer::sum) - 1;
  }

  synchronized void sendFailed(Throwable cause) {
    violate("a send failed", cause);
  }

  synchronized void handle(String sender, int number, int attempt) {
    BitSet seen = handled.computeIfAbsent(sender, name -> new BitSet());
    BitSet first = firstAttempts.computeIfAbsent(sender, name -> new BitSet());
    if (attempt == 1 && first.get(number)) {
      violate("message %d of %s had two first attempts".formatted(number, sender), null);
    }
    if (ordered && number > seen.nextClearBit(0)) {
      violate("message %d of %s overtook %d".formatted(number, sender, seen.nextClearBit(0)), null);
    }
    redeliveries += seen.get(number) ? 1 : 0;
    seen.set(number);
    if (attempt == 1) {
      first.set(number);
    }
  }

  synchronized long issued() {
    return issued.values().stream().mapToLong(Integer::longValue).sum();
  }

  synchronized long redeliveries() {
    return redeliveries;
  }

  /** Throws the first violation so far. */
  synchronized void check() {
    if (violation != null) {
      throw violation;
    }
  }

  /** Throws unless the queue, which is now empty, stored each message once and delivered it. */
  synchronized void checkComplete(long stored) {
    check();
    long arrived = handled.values().stream().mapToLong(BitSet::cardinality).sum();
    if (stored != issued() || arrived != issued()) {
      throw new IllegalStateException(
          "%d messages were sent, %d stored and %d handled".formatted(issued(), stored, arrived));
    }
  }

  private void violate(String what, @Nullable Throwable cause) {
    if (violation == null) {
      violation = new IllegalStateException(what, cause);
    }
  }
}
