package io.okuri.benchmarks.failover;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.fixtures.server.TestBucket;
import io.okuri.spi.ConditionalObjectStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Replicas that keep sending to a plain queue and a FIFO one, through two listening processes.
 * Every step throws if a send has failed, or a message was stored twice or overtook another.
 */
public final class FailoverRun implements AutoCloseable {
  /** The store's prefix in its bucket. */
  public static final String PREFIX = "bench";

  private static final int LISTENERS = 2;
  private static final Duration SEND_INTERVAL = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  /**
   * What the loss of one coordinator cost.
   *
   * @param longestSend of any replica, from just before the signal until the fleet had settled
   * @param untilSuccessor from the signal until every replica had committed through the other
   *     listener
   */
  public record Outage(Duration longestSend, Duration untilSuccessor) {}

  private final TestBucket bucket;
  private final Supplier<ConditionalObjectStore> clients;
  private final Path logs;
  private final Duration settling;
  private final Map<String, Audit> audits =
      Map.of("plain", new Audit(false), "fifo", new Audit(true));
  private final List<Replica> replicas = new ArrayList<>();
  private final List<ListenerProcess> listeners = new ArrayList<>();
  private final ScheduledExecutorService sender = Executors.newSingleThreadScheduledExecutor();

  /**
   * Starts nothing yet.
   *
   * @param clients of the store under {@link #PREFIX}
   * @param settling how long the fleet is left alone before and after each signal
   */
  public FailoverRun(
      TestBucket bucket, Supplier<ConditionalObjectStore> clients, Path logs, Duration settling) {
    this.bucket = bucket;
    this.clients = clients;
    this.logs = logs;
    this.settling = settling;
  }

  /** Creates the queues, and starts the listeners and then the load. */
  public void start(int replicaCount) throws IOException {
    try (ConditionalObjectStore store = clients.get();
        Okuri node = Okuri.open(store, OkuriOptions.defaults())) {
      audits.forEach(
          (name, audit) ->
              node.openOrCreate(name, QueueOptions.none().withFifo(audit.isOrdered())));
    }
    replaceListeners();
    for (int i = 0; i < replicaCount; i++) {
      replicas.add(new Replica("replica-" + i, clients.get(), audits));
    }
    var unused =
        sender.scheduleAtFixedRate(
            () -> replicas.forEach(Replica::send), 0, SEND_INTERVAL.toMillis(), MILLISECONDS);
  }

  /** Signals the coordinator. One that was stopped is woken once it has a successor. */
  public Outage signalCoordinator(Signal signal) throws IOException, InterruptedException {
    replaceListeners();
    ListenerProcess coordinator = settledCoordinator();
    long signalled = System.nanoTime();
    coordinator.signal(signal.name());
    await(
        "a successor",
        () -> commonCoordinator().filter(other -> !other.equals(coordinator)).isPresent());
    Duration untilSuccessor = Duration.ofNanos(System.nanoTime() - signalled);
    if (signal == Signal.STOP) {
      coordinator.signal("CONT");
    }
    Outage outage = new Outage(longestSendUntilSettled(), untilSuccessor);
    coordinator.close();
    listeners.remove(coordinator);
    return outage;
  }

  /** Kills every listener, and gives the longest send until all replicas use the bucket alone. */
  public Duration killEveryListener() throws InterruptedException {
    ListenerProcess coordinator = settledCoordinator();
    listeners.stream().filter(other -> !other.equals(coordinator)).forEach(ListenerProcess::close);
    coordinator.close();
    await(
        "commits to the bucket",
        () -> replicas.stream().allMatch(replica -> replica.coordinator().isEmpty()));
    return longestSendUntilSettled();
  }

  /**
   * Stops sending, waits for the queues to empty, and throws unless every message is accounted for.
   */
  public void finish() throws InterruptedException {
    sender.shutdown();
    await("the last send", sender::isTerminated);
    awaitAnswers();
    try (ConditionalObjectStore store = clients.get();
        Okuri node = Okuri.open(store, OkuriOptions.defaults())) {
      for (Map.Entry<String, Audit> audit : audits.entrySet()) {
        MessageQueue queue = node.queue(audit.getKey());
        await("an empty queue", () -> queue.stats().isEmpty());
        audit.getValue().checkComplete(queue.stats().totals().orElseThrow().sent());
      }
    }
  }

  /** How many messages were sent. */
  public long messages() {
    return audits.values().stream().mapToLong(Audit::issued).sum();
  }

  /** How many deliveries were of a message that had been handled already. */
  public long redeliveries() {
    return audits.values().stream().mapToLong(Audit::redeliveries).sum();
  }

  @Override
  public void close() {
    sender.shutdownNow();
    listeners.forEach(ListenerProcess::close);
    replicas.forEach(Replica::close);
  }

  private void replaceListeners() throws IOException {
    while (listeners.size() < LISTENERS) {
      listeners.add(ListenerProcess.start(bucket, PREFIX, logs));
    }
  }

  private ListenerProcess settledCoordinator() throws InterruptedException {
    await("a coordinator", () -> commonCoordinator().isPresent());
    longestSendUntilSettled();
    while (true) {
      Optional<ListenerProcess> coordinator = commonCoordinator();
      if (coordinator.isPresent()) {
        return coordinator.get();
      }
      await("a coordinator", () -> commonCoordinator().isPresent());
    }
  }

  private Optional<ListenerProcess> commonCoordinator() {
    return listeners.stream()
        .filter(
            listener ->
                replicas.stream()
                    .allMatch(
                        replica -> replica.coordinator().equals(Optional.of(listener.address()))))
        .findFirst();
  }

  private Duration longestSendUntilSettled() throws InterruptedException {
    Thread.sleep(settling.toMillis());
    awaitAnswers();
    return Duration.ofNanos(
        replicas.stream().mapToLong(Replica::takeLongestSendNanos).max().orElseThrow());
  }

  private void awaitAnswers() throws InterruptedException {
    long now = System.nanoTime();
    await("answers", () -> replicas.stream().allMatch(replica -> replica.hasAnswersUpTo(now)));
  }

  private void await(String what, BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      audits.values().forEach(Audit::check);
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException("the fleet waited in vain for " + what);
      }
      Thread.sleep(10);
    }
  }
}
