package io.okuri.benchmarks.load;

import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.QueueStats;
import io.okuri.Worker;
import io.okuri.spi.ConditionalObjectStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One run of a workload, in a scratch queue that is deleted afterwards. */
public final class Trial {
  /** Longer than the visibility timeout, so that a late message is not taken for a lost one. */
  private static final Duration PATIENCE = Duration.ofSeconds(45);

  private record Node(MeteredStore store, Okuri okuri, MessageQueue queue) {}

  private record Reading(long nanos, long arrived, List<Requests> byNode) {}

  private final Workload workload;
  private final Supplier<ConditionalObjectStore> clients;
  private final String name = "bench-" + UUID.randomUUID().toString().substring(0, 8);
  private final List<Node> nodes = new ArrayList<>();

  private Trial(Workload workload, Supplier<ConditionalObjectStore> clients) {
    this.workload = workload;
    this.clients = clients;
  }

  /**
   * Runs a workload. Each node gets a client of its own, which is closed afterwards.
   *
   * @throws IllegalStateException if a message was lost, changed or left unacked
   */
  public static Outcome run(Workload workload, Supplier<ConditionalObjectStore> clients)
      throws InterruptedException {
    return new Trial(workload, clients).run();
  }

  private Outcome run() throws InterruptedException {
    try (ConditionalObjectStore store = clients.get();
        Okuri owner = Okuri.open(store, OkuriOptions.defaults())) {
      MessageQueue queue = owner.openOrCreate(name, workload.queue);
      try {
        for (int i = 0; i < workload.producers + workload.consumers; i++) {
          nodes.add(open());
        }
        return measure(queue);
      } finally {
        for (Node node : nodes) {
          node.okuri().close();
          node.store().close();
        }
        queue.admin().delete();
      }
    }
  }

  private Node open() {
    MeteredStore store = new MeteredStore(clients.get());
    boolean connects = workload.node.peers().isPresent() && !nodes.isEmpty();
    Okuri okuri =
        Okuri.open(
            store, connects ? workload.node.withPeers(PeerOptions.connectOnly()) : workload.node);
    try {
      return new Node(store, okuri, okuri.queue(name));
    } catch (RuntimeException e) {
      okuri.close();
      store.close();
      throw e;
    }
  }

  private Outcome measure(MessageQueue unmetered) throws InterruptedException {
    LoadGenerator traffic = new LoadGenerator(workload);
    List<Worker> workers =
        nodes.stream().skip(workload.producers).map(n -> traffic.consume(n.queue())).toList();
    Reading first = produce(traffic);
    if (!workers.isEmpty()) {
      finish(workers, traffic);
    }
    Reading last = read(traffic);
    if (workers.isEmpty()) {
      finish(List.of(traffic.consume(unmetered)), traffic);
    }
    QueueStats left = unmetered.stats();
    if (!left.isEmpty()) {
      throw new IllegalStateException("messages were handled but not acked: " + left);
    }
    return new Outcome(
        traffic.sent.sum(),
        last.arrived() - first.arrived(),
        traffic.ledger.repeats(),
        Duration.ofNanos(last.nanos() - first.nanos()),
        traffic.send,
        traffic.delivery,
        IntStream.range(0, nodes.size())
            .mapToObj(i -> last.byNode().get(i).since(first.byNode().get(i)))
            .toList());
  }

  /** Sends everything, and gives the reading that was taken when the warm-up ended. */
  private Reading produce(LoadGenerator traffic) throws InterruptedException {
    List<Callable<Reading>> tasks = new ArrayList<>();
    tasks.add(
        () -> {
          traffic.awaitWarmUp();
          return read(traffic);
        });
    for (Node producer : nodes.subList(0, workload.producers)) {
      tasks.add(
          () -> {
            traffic.produce(producer.queue());
            return read(traffic);
          });
    }
    return ParallelTasks.run(tasks).get(0);
  }

  private static void finish(List<Worker> workers, LoadGenerator traffic)
      throws InterruptedException {
    traffic.ledger.awaitAll(PATIENCE);
    workers.forEach(Worker::stop);
    workers.forEach(Worker::close);
  }

  private Reading read(LoadGenerator traffic) {
    return new Reading(
        System.nanoTime(),
        traffic.ledger.arrived(),
        nodes.stream().map(node -> node.store().requests()).toList());
  }
}
