package io.okuri;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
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
    private final long failedAttempts;
    private final long deadLettered;

    private Totals(long sent, long acked, long failedAttempts, long deadLettered) {
      this.sent = sent;
      this.acked = acked;
      this.failedAttempts = failedAttempts;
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
    public long failedAttempts() {
      return failedAttempts;
    }

    /** Messages that became dead letters. */
    public long deadLettered() {
      return deadLettered;
    }

    @Override
    public String toString() {
      return "Totals[sent=%d, acked=%d, failedAttempts=%d, deadLettered=%d]"
          .formatted(sent, acked, failedAttempts, deadLettered);
    }
  }

  /** One tenant's part of a queue. */
  public static final class Tenant {
    private final String name;
    private final long ready;
    private final long inFlight;

    private Tenant(String name, long ready, long inFlight) {
      this.name = name;
      this.ready = ready;
      this.inFlight = inFlight;
    }

    /** As in {@link Message#withTenant}. */
    public String name() {
      return name;
    }

    /** Its part of {@link QueueStats#ready}, or a little less. */
    public long ready() {
      return ready;
    }

    /** Its part of {@link QueueStats#inFlight}, or a little less. */
    public long inFlight() {
      return inFlight;
    }

    @Override
    public String toString() {
      return "Tenant[name=%s, ready=%d, inFlight=%d]"
          .formatted(Checks.quoted(name), ready, inFlight);
    }
  }

  /** The figures that the constructor does not take. Never changed once a value holds it. */
  private static final class Details implements Cloneable {
    Optional<Totals> totals = Optional.empty();
    Optional<Duration> oldestUnfinishedAge = Optional.empty();
    Optional<String> deadLettersError = Optional.empty();
    Map<Integer, Long> readyByPriority = Map.of();
    List<Tenant> tenants = List.of();
    Optional<Duration> heldBackFor = Optional.empty();
    long commits;
    boolean paused;

    Details copy() {
      try {
        return (Details) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  private final Counts counts;
  private final Details details;

  /** For an engine or a test double. Applications call {@link MessageQueue#stats}. */
  public QueueStats(
      long ready,
      long inFlight,
      long delayed,
      long deadLetters,
      Optional<Duration> oldestReadyAge) {
    this(new Counts(ready, inFlight, delayed, deadLetters, oldestReadyAge), new Details());
    details.oldestUnfinishedAge = oldestReadyAge;
    details.readyByPriority = ready == 0 ? Map.of() : Map.of(Message.DEFAULT_PRIORITY, ready);
  }

  private QueueStats(Counts counts, Details details) {
    this.counts = counts;
    this.details = details;
  }

  /** These counts with an {@link #oldestUnfinishedAge}. */
  @Internal
  public QueueStats withOldestUnfinishedAge(Duration age) {
    return with(d -> d.oldestUnfinishedAge = Optional.of(age));
  }

  /** These counts with a {@link #deadLettersError}. */
  @Internal
  public QueueStats withDeadLettersError(String error) {
    return with(d -> d.deadLettersError = Optional.of(error));
  }

  /** These counts with {@link #totals}. */
  @Internal
  public QueueStats withTotals(long sent, long acked, long failedAttempts, long deadLettered) {
    return with(d -> d.totals = Optional.of(new Totals(sent, acked, failedAttempts, deadLettered)));
  }

  /** These counts with {@link #readyByPriority}. */
  @Internal
  public QueueStats withReadyByPriority(Map<Integer, Long> ready) {
    return with(d -> d.readyByPriority = Collections.unmodifiableMap(new TreeMap<>(ready)));
  }

  /** These counts with {@link #heldBackFor}. */
  @Internal
  public QueueStats withHeldBackFor(Duration time) {
    return with(d -> d.heldBackFor = Optional.of(time));
  }

  /** These counts with {@link #commits}. */
  @Internal
  public QueueStats withCommits(long commits) {
    return with(d -> d.commits = commits);
  }

  /** These counts with {@link #paused}. */
  @Internal
  public QueueStats withPaused(boolean paused) {
    return with(d -> d.paused = paused);
  }

  /** These counts with one more of the {@link #largestTenants}. */
  @Internal
  public QueueStats withTenant(String name, long ready, long inFlight) {
    Tenant next = new Tenant(name, ready, inFlight);
    return with(d -> d.tenants = Stream.concat(d.tenants.stream(), Stream.of(next)).toList());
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
    return details.deadLettersError;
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
    return details.oldestUnfinishedAge;
  }

  /**
   * The running totals, which a queue of format 1 does not keep until it is {@linkplain
   * QueueAdmin#upgrade upgraded}.
   */
  public Optional<Totals> totals() {
    return details.totals;
  }

  /** How {@link #ready} divides between the priorities that have any, from the first. */
  public Map<Integer, Long> readyByPriority() {
    return details.readyByPriority;
  }

  /**
   * The ten tenants or fewer that have most ready and in flight, from the largest. One with a small
   * backlog may be missing.
   */
  public List<Tenant> largestTenants() {
    return details.tenants;
  }

  /** A running count of all nodes' commits, each of which took a PUT. See {@link QueueRates}. */
  public long commits() {
    return details.commits;
  }

  /** Whether the queue is {@linkplain QueueAdmin#pause paused}. */
  public boolean paused() {
    return details.paused;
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

  /** For how much longer the queue is {@linkplain QueueAdmin#holdBack held back}, if it is. */
  public Optional<Duration> heldBackFor() {
    return details.heldBackFor;
  }

  private QueueStats with(Consumer<Details> change) {
    Details changed = details.copy();
    change.accept(changed);
    return new QueueStats(counts, changed);
  }
}
