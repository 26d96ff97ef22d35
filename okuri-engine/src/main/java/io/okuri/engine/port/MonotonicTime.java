package io.okuri.engine.port;

import java.time.Duration;

/**
 * A reading of the node's monotonic clock. It is never stored, and means nothing to other nodes.
 */
public record MonotonicTime(long nanos) {
  public MonotonicTime plus(Duration duration) {
    return new MonotonicTime(nanos + duration.toNanos());
  }

  public Duration since(MonotonicTime earlier) {
    return Duration.ofNanos(nanos - earlier.nanos);
  }

  public boolean isBefore(MonotonicTime other) {
    return nanos - other.nanos < 0;
  }

  public MonotonicTime min(MonotonicTime other) {
    return isBefore(other) ? this : other;
  }

  public MonotonicTime max(MonotonicTime other) {
    return isBefore(other) ? other : this;
  }
}
