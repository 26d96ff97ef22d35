package io.okuri.engine.port;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Runs a node's tasks, one at a time. */
public interface EventLoop {
  /** A task that has been scheduled. */
  interface Timer {
    void cancel();
  }

  MonotonicTime now();

  /** Runs a task in a later turn, no sooner than {@code when}. Ties keep their order. */
  Timer at(MonotonicTime when, Runnable task);

  default CompletableFuture<Void> sleepUntil(MonotonicTime when) {
    CompletableFuture<Void> woken = new CompletableFuture<>();
    at(when, () -> woken.complete(null));
    return woken;
  }

  default CompletableFuture<Void> sleep(Duration duration) {
    return sleepUntil(now().plus(duration));
  }

  default boolean hasPassed(MonotonicTime moment) {
    return !now().isBefore(moment);
  }
}
