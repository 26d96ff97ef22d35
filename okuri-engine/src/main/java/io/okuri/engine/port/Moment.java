package io.okuri.engine.port;

import java.time.Duration;

/**
 * A reading of the node's monotonic clock. It is never stored, and means nothing to other nodes.
 */
public record Moment(long nanos) {
  public Moment plus(Duration duration) {
    return new Moment(nanos + duration.toNanos());
  }

  public Duration since(Moment earlier) {
    return Duration.ofNanos(nanos - earlier.nanos);
  }

  public boolean isBefore(Moment other) {
    return nanos - other.nanos < 0;
  }

  public Moment min(Moment other) {
    return isBefore(other) ? this : other;
  }

  public Moment max(Moment other) {
    return isBefore(other) ? other : this;
  }
}
