package io.okuri.benchmarks.failover;

import static java.util.Objects.requireNonNull;

import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.QueueName;
import io.okuri.benchmarks.load.Workload;
import io.okuri.spi.ConditionalObjectStore;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A node that only connects, works on every queue, and sends to each when told. Thread-safe. */
final class Replica implements AutoCloseable {
  private static final String SENDER = "sender";
  private static final int BATCH = 100;

  private final String name;
  private final ConditionalObjectStore store;
  private final Okuri node;
  private final Map<MessageQueue, Audit> queues = new LinkedHashMap<>();

  /** When each unanswered send began. */
  private final TreeSet<Long> unanswered = new TreeSet<>();

  private long longestSendNanos;
  private volatile @Nullable String chosen;
  private volatile @Nullable String inUse;

  /** Takes over a store, whose queues have these audits. */
  Replica(String name, ConditionalObjectStore store, Map<String, Audit> audits) {
    this.name = name;
    this.store = store;
    this.node =
        Okuri.open(
            store,
            OkuriOptions.defaults().withPeers(PeerOptions.connectOnly()).withListener(new Route()));
    audits.forEach((queue, audit) -> queues.put(node.queue(queue), audit));
    // In batches, since a FIFO group that took a commit for each message would fall behind.
    queues.forEach(
        (queue, audit) ->
            queue
                .batchWorker(
                    BATCH,
                    jobs -> {
                      jobs.forEach(job -> handle(job, audit));
                    })
                .concurrency(4)
                .start());
  }

  /** Sends one message to each queue. Called from one thread, whose order a FIFO queue keeps. */
  void send() {
    queues.forEach(
        (queue, audit) -> {
          byte[] body = ByteBuffer.allocate(Workload.BODY_BYTES).putInt(audit.issue(name)).array();
          Message message = Message.of(body).withAttribute(SENDER, name);
          long began = begin();
          var unused =
              CompletableFuture.completedFuture(
                      audit.isOrdered() ? message.withGroup(name) : message)
                  .thenCompose(queue::sendAsync) // So that a call that throws counts as failed too.
                  .whenComplete(
                      (result, failure) -> {
                        if (failure != null) {
                          audit.sendFailed(failure);
                        }
                        end(began);
                      });
        });
  }

  /** The coordinator that made its last commit, or nothing if it made that itself. */
  Optional<String> coordinator() {
    return Optional.ofNullable(inUse);
  }

  synchronized boolean hasAnswersUpTo(long moment) {
    return unanswered.isEmpty() || unanswered.first() - moment > 0;
  }

  /** The longest of the sends that have ended since the last call. */
  synchronized long takeLongestSendNanos() {
    long longest = longestSendNanos;
    longestSendNanos = 0;
    return longest;
  }

  @Override
  public void close() {
    try (store) {
      node.close();
    }
  }

  private synchronized long begin() {
    long now = System.nanoTime();
    while (!unanswered.add(now)) {
      now++;
    }
    return now;
  }

  private synchronized void end(long began) {
    unanswered.remove(began);
    longestSendNanos = Math.max(longestSendNanos, System.nanoTime() - began);
  }

  private static void handle(Job job, Audit audit) {
    audit.handle(
        requireNonNull(job.attributes().get(SENDER)),
        ByteBuffer.wrap(job.body()).getInt(),
        job.attempt());
  }

  private final class Route implements OkuriListener {
    @Override
    public void onCoordinatorChange(String address, boolean thisNode) {
      chosen = address;
    }

    @Override
    public void onPeerForward(QueueName queue) {
      inUse = chosen;
    }

    @Override
    public void onPeerFallback(QueueName queue) {
      inUse = null;
    }
  }
}
