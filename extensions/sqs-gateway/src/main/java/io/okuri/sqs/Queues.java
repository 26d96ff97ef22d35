package io.okuri.sqs;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps queues open, and runs okuri's blocking calls where they hold up no connection. */
final class Queues implements AutoCloseable {
  /** How long a change of settings that was made elsewhere may go unnoticed. */
  private static final Duration SETTINGS_LIFE = Duration.ofSeconds(10);

  private static final int THREADS = 16;

  private final Okuri node;
  private final Map<QueueName, CompletableFuture<Open>> open = new ConcurrentHashMap<>();
  private final ThreadPoolExecutor pool;

  /** A queue, with its settings as they lately were. */
  final class Open {
    private final MessageQueue queue;
    private @Nullable CompletableFuture<QueueSettings> settings;
    private long readAt;

    private Open(MessageQueue queue) {
      this.queue = queue;
    }

    MessageQueue queue() {
      return queue;
    }

    synchronized CompletableFuture<QueueSettings> settings() {
      if (settings == null
          || settings.isCompletedExceptionally()
          || (settings.isDone() && System.nanoTime() - readAt > SETTINGS_LIFE.toNanos())) {
        readAt = System.nanoTime();
        settings = blocking(() -> queue.admin().settings());
      }
      return settings;
    }

    synchronized void forgetSettings() {
      settings = null;
    }
  }

  Queues(Okuri node) {
    this.node = node;
    AtomicInteger count = new AtomicInteger();
    // The backlog needs no bound of its own, since each task's request has room in the Budget.
    this.pool =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            task -> new Thread(task, "okuri-sqs-admin-" + count.incrementAndGet()));
    pool.allowCoreThreadTimeOut(true);
  }

  /** Only for use inside {@link #blocking}. */
  Okuri node() {
    return node;
  }

  <T> CompletableFuture<T> blocking(Supplier<T> call) {
    return Futures.attempt(() -> CompletableFuture.supplyAsync(call, pool));
  }

  /**
   * Starts an operation on a queue. One that finds the queue gone has changed nothing, and is tried
   * once more, since another node may have created the queue anew.
   */
  <T> CompletableFuture<T> with(QueueName name, Function<Open, CompletableFuture<T>> operation) {
    CompletableFuture<Open> known = opened(name);
    return known.thenCompose(
        queue ->
            Futures.attempt(() -> operation.apply(queue))
                .exceptionallyCompose(
                    failure -> {
                      if (!(Futures.cause(failure) instanceof QueueNotFoundException)) {
                        return failedFuture(failure);
                      }
                      open.remove(name, known);
                      return opened(name).thenCompose(operation);
                    }));
  }

  /** As {@link #with}, for an operation that blocks. */
  <T> CompletableFuture<T> withBlocking(QueueName name, Function<MessageQueue, T> operation) {
    return with(name, known -> blocking(() -> operation.apply(known.queue())));
  }

  /** Changes settings, so that this gateway's next request sees them. */
  CompletableFuture<QueueSettings> configure(
      QueueName name, Function<MessageQueue, QueueOptions> change) {
    return with(
        name,
        known ->
            blocking(() -> known.queue().admin().configure(change.apply(known.queue())))
                .whenComplete((settings, failure) -> known.forgetSettings()));
  }

  void forget(QueueName name) {
    open.remove(name);
  }

  /** Waits for the calls that have been started, which the node's timeout bounds. */
  @Override
  public void close() {
    pool.shutdown();
    try {
      if (!pool.awaitTermination(1, TimeUnit.MINUTES)) {
        pool.shutdownNow();
      }
    } catch (InterruptedException e) {
      pool.shutdownNow();
      Thread.currentThread().interrupt();
    }
  }

  /** A failure is not kept, so names that were asked for in vain take no memory. */
  private CompletableFuture<Open> opened(QueueName name) {
    CompletableFuture<Open> fresh = new CompletableFuture<>();
    CompletableFuture<Open> known = open.putIfAbsent(name, fresh);
    if (known != null) {
      return known;
    }
    Futures.when(
        blocking(() -> new Open(node.queue(name.value()))),
        fresh::complete,
        failure -> {
          open.remove(name, fresh);
          fresh.completeExceptionally(failure);
        });
    return fresh;
  }
}
