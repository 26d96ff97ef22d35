package io.okuri;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.ToLongFunction;

/** How fast a queue moved, on all nodes, between two readings of its stats. An immutable value. */
public final class QueueRates {
  /** Amazon S3's list price. The other providers' are within a tenth of it. */
  private static final double DOLLARS_A_PUT = 5e-6;

  private static final Duration MONTH = Duration.ofDays(30);

  private final QueueStats earlier;
  private final QueueStats later;
  private final double seconds;

  private QueueRates(QueueStats earlier, QueueStats later, double seconds) {
    this.earlier = earlier;
    this.later = later;
    this.seconds = seconds;
  }

  /** The rates between two readings, of which the second came {@code elapsed} after the first. */
  public static QueueRates between(QueueStats earlier, QueueStats later, Duration elapsed) {
    if (elapsed.isNegative() || elapsed.isZero()) {
      throw new IllegalArgumentException("the time between two readings must be more than 0");
    }
    return new QueueRates(earlier, later, elapsed.toNanos() / 1e9);
  }

  /** Messages stored a second, unless the queue has format 1. */
  public OptionalDouble inPerSecond() {
    return rateOf(QueueStats.Totals::sent);
  }

  /** Messages acked or dead-lettered a second, unless the queue has format 1. */
  public OptionalDouble outPerSecond() {
    return rateOf(totals -> totals.acked() + totals.deadLettered());
  }

  /** When nothing will be ready, at this pace. It is empty if the backlog is not shrinking. */
  public Optional<Duration> timeToDrain() {
    if (later.ready() == 0) {
      return Optional.of(Duration.ZERO);
    }
    long shrunk = earlier.ready() + earlier.inFlight() - later.ready() - later.inFlight();
    return shrunk <= 0
        ? Optional.empty()
        : Optional.of(Duration.ofSeconds((long) Math.ceil(later.ready() * seconds / shrunk)));
  }

  /** Commits a second. */
  public double commitsPerSecond() {
    return perSecond(later.commits() - earlier.commits());
  }

  /**
   * The least that 30 days at this pace cost, in US dollars at S3's list price: a PUT for each
   * commit. Uploads, lost races and reads come on top.
   */
  @Internal
  public double leastDollarsAMonth() {
    return commitsPerSecond() * MONTH.toSeconds() * DOLLARS_A_PUT;
  }

  @Override
  public String toString() {
    return "QueueRates[in=%s, out=%s, commits=%s]"
        .formatted(inPerSecond(), outPerSecond(), commitsPerSecond());
  }

  private OptionalDouble rateOf(ToLongFunction<QueueStats.Totals> count) {
    return earlier.totals().isEmpty() || later.totals().isEmpty()
        ? OptionalDouble.empty()
        : OptionalDouble.of(
            perSecond(
                count.applyAsLong(later.totals().get())
                    - count.applyAsLong(earlier.totals().get())));
  }

  /** A count starts again if its queue is created again. */
  private double perSecond(long increase) {
    return Math.max(0, increase) / seconds;
  }
}
