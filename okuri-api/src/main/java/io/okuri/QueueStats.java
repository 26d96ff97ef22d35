package io.okuri;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How many messages a queue holds, as the bucket had it during the call. An immutable value. */
public final class QueueStats {
  /** Kept private, since a public record could never gain a component. */
  private record Counts(
      long ready,
      long inFlight,
      long delayed,
      long deadLetters,
      Optional<Duration> oldestReadyAge) {}

  private final Counts counts;

  /** For an engine or a test double. Applications call {@link MessageQueue#stats}. */
  public QueueStats(
      long ready,
      long inFlight,
      long delayed,
      long deadLetters,
      Optional<Duration> oldestReadyAge) {
    this.counts = new Counts(ready, inFlight, delayed, deadLetters, oldestReadyAge);
  }

  /**
   * Those waiting for a receiver, including those whose claim has expired and those behind others
   * of their FIFO group.
   */
  public long ready() {
    return counts.ready();
  }

  /** Those claimed and not yet settled, and those on their way to another queue. */
  public long inFlight() {
    return counts.inFlight();
  }

  /** Those that are not due yet, and those waiting to be retried. */
  public long delayed() {
    return counts.delayed();
  }

  /** All the messages in the dead-letter queue, whichever queue they came from. */
  public long deadLetters() {
    return counts.deadLetters();
  }

  /**
   * The time since the ready message at the front was sent or, if it was delayed, since it came
   * due.
   */
  public Optional<Duration> oldestReadyAge() {
    return counts.oldestReadyAge();
  }

  /** Whether nothing is ready, in flight or delayed. */
  public boolean isEmpty() {
    return ready() == 0 && inFlight() == 0 && delayed() == 0;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof QueueStats that && counts.equals(that.counts);
  }

  @Override
  public int hashCode() {
    return counts.hashCode();
  }

  @Override
  public String toString() {
    return counts.toString().replaceFirst("Counts", "QueueStats");
  }
}
