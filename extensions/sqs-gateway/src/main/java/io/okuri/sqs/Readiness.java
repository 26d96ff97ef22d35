package io.okuri.sqs;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.Okuri;
import io.okuri.QueueNotFoundException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Whether the store answers. Anyone may ask, so one read serves all who do for a while. */
final class Readiness {
  private static final Duration LIFE = Duration.ofSeconds(2);
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final Queues queues;
  private final Failures failures;
  private CompletableFuture<Boolean> read = completedFuture(false);
  private CompletableFuture<Boolean> answer = read;
  private long askedAt = System.nanoTime() - LIFE.toNanos();

  Readiness(Queues queues, Failures failures) {
    this.queues = queues;
    this.failures = failures;
  }

  /** Reads from the store, and throws what that does. */
  static boolean reach(Okuri node) {
    try {
      node.queue("okuri.readiness");
      return true;
    } catch (QueueNotFoundException alsoAnAnswer) {
      return true;
    }
  }

  synchronized CompletableFuture<Boolean> isReady() {
    if (read.isDone() && System.nanoTime() - askedAt >= LIFE.toNanos()) {
      askedAt = System.nanoTime();
      read =
          queues
              .blocking(() -> reach(queues.node()))
              .exceptionally(
                  failure -> {
                    failures.log(Futures.cause(failure));
                    return false;
                  });
      answer = read.copy().completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }
    return answer;
  }
}
