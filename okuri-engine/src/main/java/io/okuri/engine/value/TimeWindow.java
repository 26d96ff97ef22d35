package io.okuri.engine.value;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * The clock readings, in epoch milliseconds, at which something is hidden or held.
 *
 * <p>A window has a start as well as an end. A reader whose clock is before the start takes the
 * writer's stamp to be absurdly far ahead, and the window to be over. So a clock that is years fast
 * cannot hide a message for years, and no timing is ever off by more than the clocks are.
 */
public record TimeWindow(long from, long until) {
  /** Readings are clamped to this, over two million years either side of 1970. */
  public static final long LIMIT = 1L << 56;

  public static final TimeWindow NEVER = new TimeWindow(0, 0);
  public static final TimeWindow ALWAYS = new TimeWindow(-LIMIT, LIMIT);

  /** Clocks this far apart still believe each other's shortest windows. */
  private static final Duration TOLERATED_SKEW = Duration.ofMinutes(5);

  public static TimeWindow lasting(Duration duration, Instant now) {
    long length = duration.toMillis();
    long start = now.toEpochMilli() - Math.max(length, TOLERATED_SKEW.toMillis());
    return length == 0 ? NEVER : of(start, now.toEpochMilli() + length);
  }

  /** Up to a time that the writer's clock had no part in. */
  public static TimeWindow before(Instant time) {
    return of(-LIMIT, time.toEpochMilli());
  }

  private static TimeWindow of(long from, long until) {
    TimeWindow window = new TimeWindow(Math.max(from, -LIMIT), Math.min(until, LIMIT));
    return window.isEmpty() ? NEVER : window;
  }

  public boolean isEmpty() {
    return from >= until;
  }

  public long width() {
    return until - from;
  }

  public boolean contains(Instant now) {
    long reading = now.toEpochMilli();
    return from <= reading && reading < until;
  }

  public Instant end() {
    return Instant.ofEpochMilli(until);
  }

  /** What the writer's clock said when it made this with {@link #lasting}, if it did. */
  public Optional<Instant> madeAt() {
    long length = Math.min((until - from) / 2, until - from - TOLERATED_SKEW.toMillis());
    return isEmpty() || from == -LIMIT ? Optional.empty() : Optional.of(end().minusMillis(length));
  }

  public TimeWindow intersect(TimeWindow other) {
    return of(Math.max(from, other.from), Math.min(until, other.until));
  }

  /** The least window that contains both. */
  public TimeWindow hull(TimeWindow other) {
    if (isEmpty() || other.isEmpty()) {
      return isEmpty() ? other : this;
    }
    return of(Math.min(from, other.from), Math.max(until, other.until));
  }
}
