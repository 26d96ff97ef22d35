package io.okuri.sqs.state;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.sqs.mapping.RetentionPolicy;
import io.okuri.sqs.util.Futures;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps queues open, and runs okuri's blocking calls where they hold up no connection. */
public final class QueueCache implements AutoCloseable {
  /** How long a change of settings that was made elsewhere may go unnoticed. */
  private static final Duration SETTINGS_LIFE = Duration.ofSeconds(10);

  /** Early enough that a busy queue's requests never wait for the read. */
  private static final Duration SETTINGS_REFRESH = SETTINGS_LIFE.dividedBy(2);

  private static final Duration UNUSED_LIFE = Duration.ofMinutes(10);

  public static final int THREADS = 16;

  private final Okuri node;
  private final RetentionPolicy retention;
  private final LongSupplier nanoTime;
  private final Map<QueueName, CompletableFuture<OpenQueue>> open = new ConcurrentHashMap<>();
  private final ThreadPoolExecutor pool;

  private record SettingsRead(CompletableFuture<QueueSettings> settings, long startedAt) {}

  /** A queue, with its settings as they were last read. */
  public final class OpenQueue {
    private final MessageQueue queue;
    private volatile long usedAt = nanoTime.getAsLong();
    private @Nullable SettingsRead latest;
    private @Nullable SettingsRead lastGood;

    private OpenQueue(MessageQueue queue) {
      this.queue = queue;
    }

    public MessageQueue queue() {
      return queue;
    }

    public synchronized CompletableFuture<QueueSettings> settings() {
      if (latest == null || latest.settings.isCompletedExceptionally()) {
        latest = read();
      } else if (Futures.hasSucceeded(latest.settings)) {
        lastGood = latest;
        if (isOlder(latest.startedAt, SETTINGS_REFRESH)) {
          latest = read();
        }
      }
      return lastGood == null || isOlder(lastGood.startedAt, SETTINGS_LIFE)
          ? latest.settings
          : lastGood.settings;
    }

    synchronized void forgetSettings() {
      latest = null;
      lastGood = null;
    }

    private SettingsRead read() {
      long now = nanoTime.getAsLong();
      return new SettingsRead(blocking(() -> queue.admin().settings()), now);
    }

    private OpenQueue use() {
      usedAt = nanoTime.getAsLong();
      return this;
    }
  }

  public QueueCache(Okuri node, RetentionPolicy retention, LongSupplier nanoTime) {
    this.retention = retention;
    this.node = node;
    this.nanoTime = nanoTime;
    AtomicInteger count = new AtomicInteger();
    // The backlog needs no bound of its own, since each task's request has room in the
    // MemoryBudget.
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
  public Okuri node() {
    return node;
  }

  /** What is enforced on each queue as it is opened. */
  public RetentionPolicy retention() {
    return retention;
  }

  /** From the bucket, if the queue exists. Only for use inside {@link #blocking}. */
  public Optional<QueueSettings> readSettings(QueueName name) {
    try {
      return Optional.of(node.queue(name.value()).admin().settings());
    } catch (QueueNotFoundException e) {
      return Optional.empty();
    }
  }

  public <T> CompletableFuture<T> blocking(Supplier<T> call) {
    return Futures.attempt(() -> CompletableFuture.supplyAsync(call, pool));
  }

  /**
   * Starts an operation on a queue. One that finds the queue gone has changed nothing, and is tried
   * once more, since another node may have created the queue anew.
   */
  public <T> CompletableFuture<T> with(
      QueueName name, Function<OpenQueue, CompletableFuture<T>> operation) {
    CompletableFuture<OpenQueue> known = opened(name);
    return known.thenCompose(
        queue ->
            Futures.attempt(() -> operation.apply(queue.use()))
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
  public <T> CompletableFuture<T> withBlocking(
      QueueName name, Function<MessageQueue, T> operation) {
    return with(name, known -> blocking(() -> operation.apply(known.queue())));
  }

  /** Changes settings, so that this gateway's next request sees them. */
  public CompletableFuture<QueueSettings> configure(
      QueueName name, Function<MessageQueue, QueueOptions> change) {
    return with(
        name,
        known ->
            blocking(
                    () ->
                        retention.reconcile(
                            known.queue(),
                            known.queue().admin().configure(change.apply(known.queue()))))
                .whenComplete((settings, failure) -> known.forgetSettings()));
  }

  public void forget(QueueName name) {
    open.remove(name);
  }

  /** Interrupts the calls, whose clients are gone by now. The node finishes what they began. */
  @Override
  public void close() {
    pool.shutdownNow();
    try {
      pool.awaitTermination(5, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** A failure is not kept, so names that were asked for in vain take no memory. */
  private CompletableFuture<OpenQueue> opened(QueueName name) {
    CompletableFuture<OpenQueue> fresh = new CompletableFuture<>();
    CompletableFuture<OpenQueue> known = open.putIfAbsent(name, fresh);
    if (known != null) {
      return known;
    }
    forgetUnused();
    Futures.when(
        blocking(
            () -> {
              MessageQueue queue = node.queue(name.value());
              retention.enforce(queue);
              return new OpenQueue(queue);
            }),
        fresh::complete,
        failure -> {
          open.remove(name, fresh);
          fresh.completeExceptionally(failure);
        });
    return fresh;
  }

  /** Nothing else would remove a queue that was deleted through another node. */
  private void forgetUnused() {
    open.values()
        .removeIf(each -> Futures.hasSucceeded(each) && isOlder(each.join().usedAt, UNUSED_LIFE));
  }

  private boolean isOlder(long time, Duration age) {
    return nanoTime.getAsLong() - time > age.toNanos();
  }
}
