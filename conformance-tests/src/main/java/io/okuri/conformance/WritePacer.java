package io.okuri.conformance;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Spaces the writes to each key, from the end of one to the start of the next. */
final class WritePacer {
  private final Map<String, Long> lastWrites = new ConcurrentHashMap<>();

  void wrote(String key) {
    lastWrites.put(key, System.nanoTime());
  }

  void await(String key, Duration interval) {
    Long last = lastWrites.get(key);
    if (last != null) {
      sleep(interval.minusNanos(System.nanoTime() - last));
    }
  }

  /** Sleeps for no less than the duration. */
  static void sleep(Duration duration) {
    if (duration.isNegative() || duration.isZero()) {
      return;
    }
    try {
      Thread.sleep(duration.toMillis() + 1);
    } catch (InterruptedException e) {
      throw Inconclusive.interrupted();
    }
  }
}
