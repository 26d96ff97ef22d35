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

  private final RuleContext context;
  private final Map<UUID, String> sent = new ConcurrentHashMap<>();
  private final Map<UUID, String> delivered = new ConcurrentHashMap<>();

  private QueueRule(RuleContext context) {
    this.context = context;
  }

  static void severalNodes(RuleContext context) {
    List<Okuri> nodes = new ArrayList<>();
    try {
      for (int i = 0; i < NODES; i++) {
        nodes.add(Okuri.open(context.client(i).store(), OPTIONS));
      }
      new QueueRule(context).run(nodes);
    } catch (StoreException e) {
      throw e;
    } catch (UnknownOutcomeException e) {
      throw new Inconclusive(String.valueOf(e.getMessage()));
    } catch (OkuriException e) {
      throw context.violation("the queue to work", String.valueOf(e.getMessage()));
    } finally {
      nodes.forEach(Okuri::close);
    }
  }

  private void run(List<Okuri> nodes) {
    List<MessageQueue> queues =
        context.threads().map(nodes, node -> node.openOrCreate("jobs", SETTINGS));
    context
        .threads()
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
      throw context.violation("a sound queue after a sweep", check.damage().get(0).toString());
    }
    context.threads().forEach(queues, this::drain);

    if (!delivered.equals(sent)) {
      long intact = sent.entrySet().stream().filter(delivered.entrySet()::contains).count();
      throw context.violation(
          "the " + sent.size() + " messages that were sent",
          delivered.size() + " delivered, " + intact + " of them as sent");
    }
    QueueStats stats = queues.get(1).stats();
    if (!stats.isEmpty()) {
      throw context.violation("an empty queue once every message was acked", stats.toString());
    }
  }

  /** Small batches ride in the manifest, and the large one needs a segment. */
  private void send(MessageQueue queue, int batch) {
    int size = batch == 1 ? 20 << 10 : SampleBodies.SMALL;
    List<byte[]> bodies =
        Stream.generate(() -> SampleBodies.random(size)).limit(BATCH_SIZE).toList();
    List<SendResult> results = queue.sendAll(bodies.stream().map(Message::of).toList());
    for (int i = 0; i < bodies.size(); i++) {
      sent.put(results.get(i).id(), ReplyText.of(bodies.get(i)));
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
      if (delivered.put(delivery.id(), ReplyText.of(delivery.body())) != null) {
        throw context.violation("one delivery of each message", "two of " + delivery.id());
      }
    }
    List<Settlement> acks = queue.ackAll(deliveries.stream().map(Delivery::receipt).toList());
    if (acks.contains(Settlement.STALE)) {
      throw context.violation("each holder's ack to succeed", acks.toString());
    }
    return !deliveries.isEmpty();
  }
}
