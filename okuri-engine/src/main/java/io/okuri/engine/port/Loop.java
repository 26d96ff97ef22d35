package io.okuri.engine.port;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Runs a node's tasks, one at a time. */
public interface Loop {
  /** A task that has been scheduled. */
  interface Timer {
    void cancel();
  }

  Moment now();

  /** Runs a task in a later turn, no sooner than {@code when}. Ties keep their order. */
  Timer at(Moment when, Runnable task);

  default CompletableFuture<Void> sleepUntil(Moment when) {
    CompletableFuture<Void> woken = new CompletableFuture<>();
    at(when, () -> woken.complete(null));
    return woken;
  }

  default CompletableFuture<Void> sleep(Duration duration) {
    return sleepUntil(now().plus(duration));
  }

  default boolean hasPassed(Moment moment) {
    return !now().isBefore(moment);
  }
}
