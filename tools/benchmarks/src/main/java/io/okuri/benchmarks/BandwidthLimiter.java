package io.okuri.benchmarks;

import java.time.Duration;

/** One direction of a link, which carries bytes in the order of their arrival. Thread-safe. */
final class BandwidthLimiter {
  /**
   * Idle time that may be made up for, so that a thread which oversleeps does not slow the link.
   */
  private static final long BURST_NANOS = Duration.ofMillis(10).toNanos();

  private final int bytesASecond;
  private long busyUntil = Long.MIN_VALUE;

  BandwidthLimiter(int bytesASecond) {
    this.bytesASecond = bytesASecond;
  }

  /** Queues bytes at {@code now}, and gives the nanoseconds until they have crossed. */
  synchronized long reserve(int bytes, long now) {
    busyUntil = Math.max(busyUntil, now - BURST_NANOS) + bytes * 1_000_000_000L / bytesASecond;
    return Math.max(0, busyUntil - now);
  }
}
