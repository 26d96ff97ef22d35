package io.okuri.engine.worker;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** How long a failed message waits. */
public record Backoff(Duration first, Duration cap) {
  /** Jitter comes in a few steps, because messages with equal waits share a hold. */
  private static final int STEPS = 8;

  Duration after(int attempt, RandomGenerator random) {
    long doubled = (long) Math.scalb((double) first.toMillis(), Math.min(attempt - 1, Long.SIZE));
    long full = Math.min(doubled, cap.toMillis());
    return Duration.ofMillis(full - full * random.nextInt(STEPS) / (2 * STEPS));
  }
}
