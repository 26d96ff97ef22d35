package io.okuri.sqs;

import io.okuri.Delivery;
import io.okuri.MessageQueue;
import io.okuri.QueueSettings;
import io.okuri.Receipt;
import io.okuri.ReceiveOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;

/**
 * The action that receives. A long poll is a future, and holds no thread. Messages that do not
 * reach their client are given back with no attempt spent.
 */
final class Receives {
  private final Queues queues;
  private final Executor executor;
  private final Failures failures;
  private final Metrics metrics;

  /** What ends each receive that is waiting. */
  private final Set<Runnable> waiting = ConcurrentHashMap.newKeySet();

  private volatile boolean stopping;

  /** Replies are put together on {@code executor}, which spares the node's few callback threads. */
  Receives(Queues queues, Executor executor, Failures failures, Metrics metrics) {
    this.queues = queues;
    this.executor = executor;
    this.failures = failures;
    this.metrics = metrics;
    metrics.gauge("okuri_sqs_receives_waiting", "Receives that wait for messages", waiting::size);
  }

  CompletableFuture<Map<String, Object>> receive(Call call) {
    Fields input = call.input();
    ReceiveOptions upTo =
        ReceiveOptions.upTo(
            input.integer("MaxNumberOfMessages", 1, Limits.BATCH_ENTRIES).orElse(1));
    ReceiveOptions options =
        input
            .seconds("VisibilityTimeout", Limits.VISIBILITY)
            .map(upTo::withVisibility)
            .orElse(upTo);
    Optional<Duration> wait = input.seconds("WaitTimeSeconds", Limits.WAIT);
    Presentation presentation = new Presentation(call);
    // A poll must not keep the call, whose parsed JSON can be far more than it was charged for.
    Call.Client client = call.client();
    if (!client.reserve(presentation.overhead())) {
      throw Budget.exhausted();
    }
    return queues.with(
        call.queue(),
        open ->
            wait.map(CompletableFuture::completedFuture)
                .orElseGet(() -> open.settings().thenApply(Receives::defaultWait))
                .thenCompose(time -> claim(open.queue(), options.withWait(time), client))
                .thenApplyAsync(
                    claimed -> hand(claimed, open.queue(), client, presentation), executor));
  }

  /** Ends every receive, now and later, as if the queue were empty. */
  void stop() {
    stopping = true;
    waiting.forEach(Runnable::run);
  }

  private CompletableFuture<List<Delivery>> claim(
      MessageQueue queue, ReceiveOptions options, Call.Client client) {
    CompletableFuture<List<Delivery>> receive = queue.receiveAsync(options);
    Runnable cancel = () -> receive.cancel(false);
    waiting.add(cancel);
    if (stopping) {
      cancel.run();
    }
    client.watch(cancel);
    return Futures.recover(
        receive.whenComplete((claimed, failure) -> waiting.remove(cancel)),
        CancellationException.class,
        List::of);
  }

  private Map<String, Object> hand(
      List<Delivery> claimed, MessageQueue queue, Call.Client client, Presentation presentation) {
    if (claimed.isEmpty()) {
      return Map.of();
    }
    if (client.hasGone()) {
      giveBack(claimed, queue);
      return Map.of();
    }
    // All are charged before any is shown, which is slow enough for uncharged ones to pile up.
    List<byte[]> bodies = new ArrayList<>();
    for (Delivery delivery : claimed) {
      byte[] body = delivery.body();
      if (!client.reserve(body.length + sizeOf(delivery.attributes()))) {
        break;
      }
      bodies.add(body);
    }
    giveBack(claimed.subList(bodies.size(), claimed.size()), queue);
    if (bodies.isEmpty()) {
      throw Budget.exhausted();
    }
    List<Map<String, Object>> messages =
        IntStream.range(0, bodies.size())
            .mapToObj(i -> presentation.of(claimed.get(i), bodies.get(i)))
            .toList();
    List<Receipt> handed = receiptsOf(claimed.subList(0, messages.size()));
    client.ifUndelivered(() -> release(handed, queue));
    metrics.count(Metrics.Event.RECEIVED, messages.size());
    return Map.of("Messages", messages);
  }

  private void giveBack(List<Delivery> unseen, MessageQueue queue) {
    if (!unseen.isEmpty()) {
      release(receiptsOf(unseen), queue);
    }
  }

  /** If this fails, the messages come back when their visibility timeout ends. */
  private void release(List<Receipt> receipts, MessageQueue queue) {
    Futures.when(
        queue.releaseAllAsync(receipts),
        released -> metrics.count(Metrics.Event.GIVEN_BACK, released.size()),
        failures::log);
  }

  private static List<Receipt> receiptsOf(List<Delivery> deliveries) {
    return deliveries.stream().map(Delivery::receipt).toList();
  }

  private static long sizeOf(Map<String, String> attributes) {
    return attributes.entrySet().stream()
        .mapToLong(e -> (long) e.getKey().length() + e.getValue().length())
        .sum();
  }

  private static Duration defaultWait(QueueSettings settings) {
    return Duration.ofSeconds(TaggedAttribute.WAIT.numberIn(settings));
  }
}
