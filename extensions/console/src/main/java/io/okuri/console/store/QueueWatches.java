package io.okuri.console.store;

import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueRates;
import io.okuri.QueueStats;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A store's queues, and their recent readings. Thread-safe. */
public final class QueueWatches implements AutoCloseable {
  /** A refresh reads no more queues than this: those that have waited longest. */
  public static final int READ_AT_ONCE = 100;

  private static final Duration LISTING_LIFE = Duration.ofSeconds(30);

  /** A listing takes a GET for each queue, so a long one is used for longer. */
  private static final Duration LISTING_LIFE_A_QUEUE = Duration.ofMillis(300);

  private static final String DEAD = "-dlq";

  /** The total and the history are of all queues together. The history begins once all are read. */
  public record Overview(
      List<QueueReading> queues,
      long deadLetters,
      QueueReading.Point total,
      List<QueueReading.Point> history) {}

  private final Okuri node;
  private final Map<String, QueueWatch> watches = new ConcurrentHashMap<>();
  private final ExecutorService threads = SharedReads.pool("okuri-console-stats", 16, READ_AT_ONCE);

  // Guarded by this.
  private final Deque<QueueReading.Point> history = new ArrayDeque<>();
  private List<String> listed = List.of();
  private Instant listAgainAt = Instant.MIN;

  public QueueWatches(Okuri node) {
    this.node = node;
  }

  public <T> T use(String name, Function<MessageQueue, T> action) {
    return watching(name, watch -> watch.use(action));
  }

  public QueueReading read(String name) {
    return watching(name, QueueWatch::read);
  }

  /** Leaves out dead-letter queues, which are counted with the queues that use them. */
  public synchronized Overview overview() {
    if (listed.isEmpty() || listAgainAt.isBefore(Instant.now())) {
      list();
    }
    readStalest(listed.stream().map(this::watchOf).toList());
    listed = listed.stream().filter(watches::containsKey).toList(); // Some may have been deleted.

    Map<String, Long> byDeadLetterQueue = new HashMap<>();
    for (String name : listed) {
      QueueWatch watch = watchOf(name);
      long dead = watch.last().stats().map(QueueStats::deadLetters).orElse(0L);
      byDeadLetterQueue.merge(watch.deadLetterQueue(), dead, Math::max);
    }
    List<QueueReading> readings =
        listed.stream()
            .filter(name -> !byDeadLetterQueue.containsKey(name))
            .map(name -> watchOf(name).last())
            .toList();
    QueueReading.Point total = sumOf(readings);
    history.removeIf(point -> point.at().plus(QueueWatch.MEMORY).isBefore(Instant.now()));
    if (readings.stream().allMatch(QueueReading::hasBeenRead)) {
      QueueWatch.add(history, total, QueueWatch.POINTS);
    }
    long deadLetters = byDeadLetterQueue.values().stream().mapToLong(Long::longValue).sum();
    return new Overview(readings, deadLetters, total, List.copyOf(history));
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private void list() {
    Set<String> names = node.queues().stream().map(QueueName::value).collect(Collectors.toSet());
    watches.keySet().retainAll(names);
    listed = names.stream().filter(name -> !isDeadLetterQueue(name, names)).sorted().toList();
    listAgainAt =
        Instant.now().plus(LISTING_LIFE).plus(LISTING_LIFE_A_QUEUE.multipliedBy(names.size()));
  }

  private void readStalest(List<QueueWatch> all) {
    // The times are copied, since a queue's own page may change one during the sort.
    CompletableFuture.allOf(
            all.stream()
                .map(watch -> Map.entry(watch, watch.lookedAt()))
                .sorted(Map.Entry.comparingByValue())
                .limit(READ_AT_ONCE)
                .map(due -> CompletableFuture.runAsync(() -> readQuietly(due.getKey()), threads))
                .toArray(CompletableFuture<?>[]::new))
        .join();
  }

  private <T> T watching(String name, Function<QueueWatch, T> action) {
    QueueWatch watch = watchOf(name);
    try {
      return action.apply(watch);
    } catch (QueueNotFoundException e) {
      watches.remove(name, watch);
      throw e;
    }
  }

  private QueueWatch watchOf(String name) {
    return watches.computeIfAbsent(name, unseen -> new QueueWatch(node, name));
  }

  private void readQuietly(QueueWatch watch) {
    try {
      read(watch.last().name());
    } catch (OkuriException e) {
      // Its row has the error, or is dropped if the queue has been deleted.
    }
  }

  private static boolean isDeadLetterQueue(String name, Set<String> names) {
    return name.endsWith(DEAD) && names.contains(name.substring(0, name.length() - DEAD.length()));
  }

  private static QueueReading.Point sumOf(List<QueueReading> readings) {
    List<QueueStats> stats = readings.stream().flatMap(one -> one.stats().stream()).toList();
    List<QueueRates> rates = readings.stream().flatMap(one -> one.rates().stream()).toList();
    double unknown = rates.isEmpty() ? Double.NaN : 0;
    return new QueueReading.Point(
        Instant.now(),
        stats.stream().mapToLong(QueueStats::ready).sum(),
        stats.stream().mapToLong(QueueStats::inFlight).sum(),
        unknown + rates.stream().mapToDouble(one -> one.inPerSecond().orElse(0)).sum(),
        unknown + rates.stream().mapToDouble(one -> one.outPerSecond().orElse(0)).sum());
  }
}
