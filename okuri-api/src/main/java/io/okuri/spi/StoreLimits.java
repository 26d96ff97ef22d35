package io.okuri.spi;

import java.time.Duration;

/** The limits that a store puts on its callers. */
public final class StoreLimits {
  private static final StoreLimits NONE = new StoreLimits(Duration.ZERO);

  private final Duration writeInterval;

  private StoreLimits(Duration writeInterval) {
    this.writeInterval = writeInterval;
  }

  /** No limit that a queue could reach. */
  public static StoreLimits none() {
    return NONE;
  }

  /** Declares the least time between two writes to one key, from zero to a minute. */
  public StoreLimits withWriteInterval(Duration interval) {
    if (interval.isNegative() || interval.compareTo(Duration.ofMinutes(1)) > 0) {
      throw new IllegalArgumentException("a write interval is from 0 to 1 minute, not " + interval);
    }
    return new StoreLimits(interval);
  }

  /** The least time between two writes to one key. */
  public Duration writeInterval() {
    return writeInterval;
  }

  @Override
  public String toString() {
    return "StoreLimits[writeInterval=" + writeInterval + "]";
  }
}
