package io.okuri.sqs.state;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.Okuri;
import io.okuri.QueueNotFoundException;
import io.okuri.sqs.protocol.ErrorTranslator;
import io.okuri.sqs.util.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Whether the store answers. Probes are not authenticated, so the answer is cached to limit reads
 * of the store.
 */
public final class ReadinessCheck {
  private static final Duration LIFE = Duration.ofSeconds(2);
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(2);

  private final QueueCache queues;
  private final ErrorTranslator errors;
  private CompletableFuture<Boolean> read = completedFuture(false);
  private CompletableFuture<Boolean> answer = read;
  private long askedAt = System.nanoTime() - LIFE.toNanos();

  public ReadinessCheck(QueueCache queues, ErrorTranslator errors) {
    this.queues = queues;
    this.errors = errors;
  }

  /** Reads from the store, and throws what that does. */
  public static boolean reach(Okuri node) {
    try {
      node.queue("okuri.readiness");
      return true;
    } catch (QueueNotFoundException alsoAnAnswer) {
      return true;
    }
  }

  public synchronized CompletableFuture<Boolean> isReady() {
    if (read.isDone() && System.nanoTime() - askedAt >= LIFE.toNanos()) {
      askedAt = System.nanoTime();
      read =
          queues
              .blocking(() -> reach(queues.node()))
              .exceptionally(
                  failure -> {
                    errors.log(Futures.cause(failure));
                    return false;
                  });
      answer = read.copy().completeOnTimeout(false, READ_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    }
    return answer;
  }
}
