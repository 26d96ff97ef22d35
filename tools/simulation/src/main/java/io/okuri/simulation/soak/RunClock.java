package io.okuri.simulation.soak;

import java.time.Duration;

/**
 * Time in which the JVM was running. It leaves out pauses for garbage collection and stalls of the
 * machine, so that no call is blamed for them.
 */
final class RunClock {
  static final Duration TICK = Duration.ofMillis(50);

  private volatile Duration now = Duration.ZERO;

  Duration now() {
    return now;
  }

  /** One thread calls this after each sleep of a {@link #TICK}, however long that really took. */
  synchronized void advance(Duration time) {
    now = now.plus(time);
  }
}
