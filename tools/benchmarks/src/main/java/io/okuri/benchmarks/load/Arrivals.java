package io.okuri.benchmarks.load;

import java.time.Duration;
import java.util.random.RandomGenerator;

/**
 * Random moments in a span of time, in order. They are a Poisson process that is held to its
 * expected count, so that a short run at a low rate still has the rate that it claims.
 */
public final class Arrivals {
  private final long end;
  private final RandomGenerator random;
  private long remaining;
  private long last;

  public Arrivals(long start, Duration span, double rate, RandomGenerator random) {
    this.end = start + span.toNanos();
    this.random = random;
    this.remaining = (long) Math.ceil(rate * span.toMillis() / 1e3);
    this.last = start;
  }

  public boolean hasNext() {
    return remaining > 0;
  }

  /** Draws the least of the uniform moments that remain. */
  public long next() {
    last += (long) ((end - last) * (1 - Math.pow(random.nextDouble(), 1.0 / remaining--)));
    return last;
  }
}
