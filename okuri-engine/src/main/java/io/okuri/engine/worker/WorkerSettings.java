package io.okuri.engine.worker;

import io.okuri.Worker;
import java.time.Duration;

/**
 * How a worker behaves. {@link Worker.Builder} describes each.
 *
 * @param batch the most messages in one call of the handler
 */
public record WorkerSettings(
    int concurrency,
    int batch,
    Backoff backoff,
    Duration maxRunTime,
    Duration shutdownTimeout,
    Until until) {
  /** When a worker stops by itself. */
  public enum Until {
    STOPPED,
    EMPTY,
    IDLE
  }
}
