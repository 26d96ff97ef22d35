package io.okuri.engine.worker;

import io.okuri.Worker;
import java.time.Duration;
import java.util.List;

/**
 * How a worker behaves. {@link Worker.Builder} describes each.
 *
 * @param batch the most messages in one call of the handler
 * @param stopOn the types of failure that stop it
 */
public record WorkerSettings(
    int concurrency,
    int batch,
    Backoff backoff,
    Duration maxRunTime,
    Duration shutdownTimeout,
    Until until,
    List<Class<? extends Throwable>> stopOn) {
  /** When a worker stops by itself. */
  public enum Until {
    STOPPED,
    EMPTY,
    IDLE
  }
}
