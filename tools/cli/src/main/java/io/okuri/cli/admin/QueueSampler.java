package io.okuri.cli.admin;

import io.okuri.MessageQueue;
import io.okuri.OkuriException;
import io.okuri.QueueName;
import io.okuri.QueueRates;
import io.okuri.QueueStats;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Reads queues' stats side by side, and from each one's second reading on gives its rates. */
final class QueueSampler {
  /** Between the two readings of a command that prints once. */
  static final Duration INTERVAL = Duration.ofSeconds(2);

  private static final int AT_ONCE = 16;

  private record Last(MessageQueue queue, QueueStats stats, long nanos) {}

  private final Function<QueueName, MessageQueue> open;
  private final Map<QueueName, Last> last = new ConcurrentHashMap<>();

  QueueSampler(Function<QueueName, MessageQueue> open) {
    this.open = open;
  }

  static void pause(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new OkuriException("interrupted", e);
    }
  }

  List<QueueReading> read(List<QueueName> names) {
    last.keySet().retainAll(Set.copyOf(names));
    ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
    try {
      return names.stream()
          .map(name -> CompletableFuture.supplyAsync(() -> read(name), threads))
          .toList()
          .stream()
          .map(CompletableFuture::join)
          .toList();
    } finally {
      threads.shutdownNow();
    }
  }

  private QueueReading read(QueueName name) {
    Optional<Last> before = Optional.ofNullable(last.remove(name));
    try {
      MessageQueue queue = before.map(Last::queue).orElseGet(() -> open.apply(name));
      Last now = new Last(queue, queue.stats(), System.nanoTime());
      last.put(name, now);
      return new QueueReading.Read(
          name,
          now.stats(),
          before.map(
              then ->
                  QueueRates.between(
                      then.stats(), now.stats(), Duration.ofNanos(now.nanos() - then.nanos()))));
    } catch (OkuriException e) {
      return new QueueReading.Failed(name, e);
    }
  }
}
