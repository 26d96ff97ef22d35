package io.okuri.engine;

import static java.util.Objects.requireNonNull;

import io.okuri.Diagnosis;
import io.okuri.Finding;
import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.Worker;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.salvage.Salvage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A node on threads of its own. */
final class EmbeddedOkuri implements Okuri {
  private static final int MAX_QUEUES_A_WORKER = 100;
  private static final int MAX_WEIGHT = 1000;

  private final LoopBridge bridge;
  private final Runnable closeStore;
  private boolean closed;

  EmbeddedOkuri(LoopBridge bridge, Runnable closeStore) {
    this.bridge = bridge;
    this.closeStore = closeStore;
  }

  @Override
  public MessageQueue queue(String name) {
    QueueName checked = new QueueName(name);
    return new EmbeddedQueue(bridge, bridge.read(() -> bridge.node().open(checked)));
  }

  @Override
  public MessageQueue openOrCreate(String name, QueueOptions options) {
    QueueName checked = new QueueName(name);
    requireNonNull(options);
    return new EmbeddedQueue(
        bridge, bridge.run(() -> bridge.node().openOrCreate(checked, options)));
  }

  @Override
  @SuppressWarnings("overloads")
  public Worker.Builder worker(Map<String, Integer> weights, Handler<Job> handler) {
    return batchWorker(weights, 1, WorkerBuilder.single(handler));
  }

  @Override
  @SuppressWarnings("overloads")
  public Worker.Builder batchWorker(
      Map<String, Integer> weights, int max, Handler<List<Job>> handler) {
    requireNonNull(handler);
    ArgumentChecks.within("the number of queues", weights.size(), MAX_QUEUES_A_WORKER);
    Map<QueueName, Integer> checked = new TreeMap<>();
    weights.forEach(
        (name, weight) -> {
          QueueName queue = new QueueName(name);
          checked.put(queue, ArgumentChecks.within("the weight of " + queue, weight, MAX_WEIGHT));
        });
    Map<OpenQueue, Integer> open = new LinkedHashMap<>();
    checked.forEach(
        (name, weight) -> open.put(bridge.read(() -> bridge.node().open(name)), weight));
    return new WorkerBuilder(bridge, open, max, handler);
  }

  @Override
  public List<Finding> salvage(String name, QueueOptions options) {
    QueueName checked = new QueueName(name);
    requireNonNull(options);
    return bridge.run(() -> new Salvage(bridge.node(), checked).salvage(options));
  }

  @Override
  public void delete(String name) {
    QueueName checked = new QueueName(name);
    bridge.run(() -> new Salvage(bridge.node(), checked).delete());
  }

  @Override
  public Optional<String> peerAddress() {
    return bridge.peerAddress();
  }

  @Override
  public List<Finding> health() {
    return bridge.health();
  }

  @Override
  public List<QueueName> queues() {
    return bridge.read(bridge.node()::list);
  }

  @Override
  public Diagnosis doctor() {
    return bridge.read(bridge.node()::doctor);
  }

  @Override
  public void close() {
    if (bridge.inHandler().contains(Thread.currentThread())) {
      // Closing waits for the workers, and they for this handler.
      bridge.closeInBackground(this::closeAndWait);
    } else {
      closeAndWait();
    }
  }

  private synchronized void closeAndWait() {
    if (!closed) {
      closed = true;
      try {
        bridge.close();
      } finally {
        closeStore.run();
      }
    }
  }
}
