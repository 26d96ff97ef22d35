package io.okuri.conformance;

import io.okuri.CheckReport;
import io.okuri.Delivery;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.OkuriOptions;
import io.okuri.QueueAdmin;
import io.okuri.QueueOptions;
import io.okuri.QueueStats;
import io.okuri.ReceiveOptions;
import io.okuri.SendResult;
import io.okuri.Settlement;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The real engine on the store: nodes that send, receive and ack against each other. */
final class QueueRule {
  private static final int NODES = 3;
  private static final int BATCHES = 3;
  private static final int BATCH_SIZE = 10;

  /** No claim expires during the experiment, so a second delivery is the store's doing. */
  private static final QueueOptions SETTINGS =
      QueueOptions.none().withVisibility(Duration.ofHours(1));

  private static final OkuriOptions OPTIONS =
      OkuriOptions.defaults()
          .withTimeout(Duration.ofMinutes(2))
          .withClassLoader(QueueRule.class.getClassLoader());

  private final Lab lab;
  private final Map<UUID, String> sent = new ConcurrentHashMap<>();
  private final Map<UUID, String> delivered = new ConcurrentHashMap<>();

  private QueueRule(Lab lab) {
    this.lab = lab;
  }

  static void severalNodes(Lab lab) {
    List<Okuri> nodes = new ArrayList<>();
    try {
      for (int i = 0; i < NODES; i++) {
        nodes.add(Okuri.open(lab.client(i).store(), OPTIONS));
      }
      new QueueRule(lab).run(nodes);
    } catch (StoreException e) {
      throw e;
    } catch (UnknownOutcomeException e) {
      throw new Inconclusive(String.valueOf(e.getMessage()));
    } catch (OkuriException e) {
      throw lab.violation("the queue to work", String.valueOf(e.getMessage()));
    } finally {
      nodes.forEach(Okuri::close);
    }
  }

  private void run(List<Okuri> nodes) {
    List<MessageQueue> queues = lab.crew().map(nodes, node -> node.openOrCreate("jobs", SETTINGS));
    lab.crew()
        .forEach(
            queues,
            queue -> {
              for (int batch = 0; batch < BATCHES; batch++) {
                send(queue, batch);
                receive(queue, BATCH_SIZE / 2);
              }
            });
    QueueAdmin admin = queues.get(0).admin();
    admin.gc();
    CheckReport check = admin.check();
    if (!check.damage().isEmpty()) {
      throw lab.violation("a sound queue after a sweep", check.damage().get(0).toString());
    }
    lab.crew().forEach(queues, this::drain);

    if (!delivered.equals(sent)) {
      long intact = sent.entrySet().stream().filter(delivered.entrySet()::contains).count();
      throw lab.violation(
          "the " + sent.size() + " messages that were sent",
          delivered.size() + " delivered, " + intact + " of them as sent");
    }
    QueueStats stats = queues.get(1).stats();
    if (!stats.isEmpty()) {
      throw lab.violation("an empty queue once every message was acked", stats.toString());
    }
  }

  /** Small batches ride in the manifest, and the large one needs a segment. */
  private void send(MessageQueue queue, int batch) {
    int size = batch == 1 ? 20 << 10 : Bodies.SMALL;
    List<byte[]> bodies = Stream.generate(() -> Bodies.random(size)).limit(BATCH_SIZE).toList();
    List<SendResult> results = queue.sendAll(bodies.stream().map(Message::of).toList());
    for (int i = 0; i < bodies.size(); i++) {
      sent.put(results.get(i).id(), Words.of(bodies.get(i)));
    }
  }

  private void drain(MessageQueue queue) {
    boolean more = true;
    while (more) {
      more = receive(queue, 2 * BATCH_SIZE);
    }
  }

  /** Receives and acks, and says whether there was anything. */
  private boolean receive(MessageQueue queue, int max) {
    List<Delivery> deliveries = queue.receive(ReceiveOptions.upTo(max));
    for (Delivery delivery : deliveries) {
      if (delivered.put(delivery.id(), Words.of(delivery.body())) != null) {
        throw lab.violation("one delivery of each message", "two of " + delivery.id());
      }
    }
    List<Settlement> acks = queue.ackAll(deliveries.stream().map(Delivery::receipt).toList());
    if (acks.contains(Settlement.STALE)) {
      throw lab.violation("each holder's ack to succeed", acks.toString());
    }
    return !deliveries.isEmpty();
  }
}
