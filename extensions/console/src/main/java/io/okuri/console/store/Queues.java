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
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A store's queues, and their recent readings. Thread-safe. */
public final class Queues implements AutoCloseable {
  /** A refresh reads no more queues than this: those that have waited longest. */
  public static final int READ_AT_ONCE = 100;

  private static final Duration LISTING_LIFE = Duration.ofSeconds(30);
  /** A listing takes a GET for each queue, so a long one is used for longer. */
  private static final Duration LISTING_LIFE_A_QUEUE = Duration.ofMillis(300);

  private static final String DEAD = "-dlq";

  /** The history is that of all queues together. */
  public record Overview(List<Reading> queues, List<Reading.Point> history) {}

  private final Okuri node;
  private final Map<String, QueueWatch> watches = new ConcurrentHashMap<>();
  private final ExecutorService threads = SharedReads.pool("okuri-console-stats", 16, READ_AT_ONCE);

  // Guarded by this.
  private final Deque<Reading.Point> history = new ArrayDeque<>();
  private List<String> listed = List.of();
  private Instant listAgainAt = Instant.MIN;

  public Queues(Okuri node) {
    this.node = node;
  }

  public <T> T use(String name, Function<MessageQueue, T> action) {
    return watching(name, watch -> action.apply(watch.queue()));
  }

  public Reading read(String name) {
    return watching(name, QueueWatch::read);
  }

  /** Leaves out each queue's own dead-letter queue, which is counted with it. */
  public synchronized Overview overview() {
    if (listed.isEmpty() || listAgainAt.isBefore(Instant.now())) {
      Set<String> names = node.queues().stream().map(QueueName::value).collect(Collectors.toSet());
      watches.keySet().retainAll(names);
      listed = names.stream().filter(name -> !isDeadLetterQueue(name, names)).sorted().toList();
      listAgainAt = Instant.now().plus(LISTING_LIFE).plus(LISTING_LIFE_A_QUEUE.multipliedBy(names.size()));
    }
    List<QueueWatch> all = listed.stream().map(this::watchOf).toList();
    CompletableFuture.allOf(
            all.stream()
                .map(watch -> Map.entry(watch, watch.lookedAt()))
                .sorted(Map.Entry.comparingByValue(Comparator.naturalOrder()))
                .limit(READ_AT_ONCE)
                .map(due -> CompletableFuture.runAsync(() -> readQuietly(due.getKey()), threads))
                .toArray(CompletableFuture<?>[]::new))
        .join();
    List<Reading> readings = all.stream().map(QueueWatch::last).toList();
    history.removeIf(point -> point.at().plus(QueueWatch.MEMORY).isBefore(Instant.now()));
    QueueWatch.add(history, sumOf(readings), QueueWatch.POINTS);
    return new Overview(readings, List.copyOf(history));
  }

  @Override
  public void close() {
    threads.shutdownNow();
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

  private static void readQuietly(QueueWatch watch) {
    try {
      watch.read();
    } catch (OkuriException e) {
      // Its row has the error.
    }
  }

  private static boolean isDeadLetterQueue(String name, Set<String> names) {
    return name.endsWith(DEAD) && names.contains(name.substring(0, name.length() - DEAD.length()));
  }

  private static Reading.Point sumOf(List<Reading> readings) {
    List<QueueStats> stats = readings.stream().flatMap(one -> one.stats().stream()).toList();
    List<QueueRates> rates = readings.stream().flatMap(one -> one.rates().stream()).toList();
    double unknown = rates.isEmpty() ? Double.NaN : 0;
    return new Reading.Point(
        Instant.now(),
        stats.stream().mapToLong(QueueStats::ready).sum(),
        stats.stream().mapToLong(QueueStats::inFlight).sum(),
        unknown + rates.stream().mapToDouble(one -> one.in().orElse(0)).sum(),
        unknown + rates.stream().mapToDouble(one -> one.out().orElse(0)).sum());
  }
}
