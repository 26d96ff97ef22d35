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

  /**
   * What has happened in a queue since it was created in format 2, upgraded or salvaged, on all
   * nodes.
   */
  public static final class Totals {
    private final long sent;
    private final long acked;
    private final long failed;
    private final long deadLettered;

    private Totals(long sent, long acked, long failed, long deadLettered) {
      this.sent = sent;
      this.acked = acked;
      this.failed = failed;
      this.deadLettered = deadLettered;
    }

    /** Messages that were stored: sent, or moved here. A repeat of a dedup key is none. */
    public long sent() {
      return sent;
    }

    /** Messages that were acked. */
    public long acked() {
      return acked;
    }

    /** Attempts that failed: those that were nacked, and expired claims that a receiver has met. */
    public long failed() {
      return failed;
    }

    /** Messages that became dead letters. */
    public long deadLettered() {
      return deadLettered;
    }

    @Override
    public String toString() {
      return "Totals[sent=%d, acked=%d, failed=%d, deadLettered=%d]"
          .formatted(sent, acked, failed, deadLettered);
    }
  }

  private final Counts counts;
  private final Optional<Totals> totals;
  private final Optional<Duration> oldestUnfinishedAge;
  private final Optional<String> deadLettersError;

  /** For an engine or a test double. Applications call {@link MessageQueue#stats}. */
  public QueueStats(
      long ready,
      long inFlight,
      long delayed,
      long deadLetters,
      Optional<Duration> oldestReadyAge) {
    this(
        new Counts(ready, inFlight, delayed, deadLetters, oldestReadyAge),
        oldestReadyAge,
        Optional.empty(),
        Optional.empty());
  }

  private QueueStats(
      Counts counts,
      Optional<Duration> oldestUnfinishedAge,
      Optional<String> deadLettersError,
      Optional<Totals> totals) {
    this.totals = totals;
    this.counts = counts;
    this.oldestUnfinishedAge = oldestUnfinishedAge;
    this.deadLettersError = deadLettersError;
  }

  /** For an engine or a test double: these counts with an {@link #oldestUnfinishedAge}. */
  public QueueStats withOldestUnfinishedAge(Duration age) {
    return new QueueStats(counts, Optional.of(age), deadLettersError, totals);
  }

  /** For an engine or a test double: these counts with a {@link #deadLettersError}. */
  public QueueStats withDeadLettersError(String error) {
    return new QueueStats(counts, oldestUnfinishedAge, Optional.of(error), totals);
  }

  /** For an engine or a test double: these counts with {@link #totals}. */
  public QueueStats withTotals(long sent, long acked, long failed, long deadLettered) {
    return new QueueStats(
        counts,
        oldestUnfinishedAge,
        deadLettersError,
        Optional.of(new Totals(sent, acked, failed, deadLettered)));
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

  /**
   * All the messages in the dead-letter queue, whichever queue they came from. It is 0 if there is
   * a {@link #deadLettersError}.
   */
  public long deadLetters() {
    return counts.deadLetters();
  }

  /** Why the dead-letter queue could not be read, if it could not. The other figures still hold. */
  public Optional<String> deadLettersError() {
    return deadLettersError;
  }

  /**
   * The time since the ready message at the front was sent or, if it was delayed, since it came
   * due.
   */
  public Optional<Duration> oldestReadyAge() {
    return counts.oldestReadyAge();
  }

  /**
   * As {@link #oldestReadyAge}, counting messages that are in flight or wait for a retry too. It
   * keeps rising for a job that hangs, or that is put off again and again.
   */
  public Optional<Duration> oldestUnfinishedAge() {
    return oldestUnfinishedAge;
  }

  /**
   * The running totals, which a queue of format 1 does not keep until it is {@linkplain
   * QueueAdmin#upgrade upgraded}.
   */
  public Optional<Totals> totals() {
    return totals;
  }

  /** Whether nothing is ready, in flight or delayed. */
  public boolean isEmpty() {
    return ready() == 0 && inFlight() == 0 && delayed() == 0;
  }

  /** Compares the figures that the constructor takes, and no others. */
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
