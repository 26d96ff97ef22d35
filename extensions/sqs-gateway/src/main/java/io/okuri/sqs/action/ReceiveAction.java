package io.okuri.sqs.action;

import io.okuri.Delivery;
import io.okuri.MessageQueue;
import io.okuri.QueueSettings;
import io.okuri.Receipt;
import io.okuri.ReceiveOptions;
import io.okuri.sqs.mapping.DeliveryFormatter;
import io.okuri.sqs.mapping.TaggedAttribute;
import io.okuri.sqs.protocol.ActionRequest;
import io.okuri.sqs.protocol.ErrorTranslator;
import io.okuri.sqs.protocol.Fields;
import io.okuri.sqs.protocol.SqsLimits;
import io.okuri.sqs.state.GatewayMetrics;
import io.okuri.sqs.state.MemoryBudget;
import io.okuri.sqs.state.QueueCache;
import io.okuri.sqs.util.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The action that receives. A long poll is a future, and holds no thread. Messages that do not
 * reach their client are given back with no attempt spent.
 */
public final class ReceiveAction {
  private final QueueCache queues;
  private final Executor executor;
  private final ErrorTranslator errors;
  private final GatewayMetrics metrics;

  /** What ends each receive that is waiting. */
  private final Set<Runnable> waiting = ConcurrentHashMap.newKeySet();

  private volatile boolean stopping;

  /** Replies are put together on {@code executor}, which spares the node's few callback threads. */
  public ReceiveAction(
      QueueCache queues, Executor executor, ErrorTranslator errors, GatewayMetrics metrics) {
    this.queues = queues;
    this.executor = executor;
    this.errors = errors;
    this.metrics = metrics;
    metrics.gauge("okuri_sqs_receives_waiting", "Receives that wait for messages", waiting::size);
  }

  public CompletableFuture<Map<String, Object>> receive(ActionRequest call) {
    Fields input = call.input();
    ReceiveOptions upTo =
        ReceiveOptions.upTo(
                input.integer("MaxNumberOfMessages", 1, SqsLimits.BATCH_ENTRIES).orElse(1))
            .withSqsRules();
    ReceiveOptions options =
        input
            .seconds("VisibilityTimeout", SqsLimits.VISIBILITY)
            .map(upTo::withVisibility)
            .orElse(upTo);
    Optional<Duration> wait = input.seconds("WaitTimeSeconds", SqsLimits.WAIT);
    DeliveryFormatter formatter = new DeliveryFormatter(call);
    // A poll must not keep the call, whose parsed fields can be far more than it was charged for.
    ActionRequest.Client client = call.client();
    if (!client.reserve(formatter.overhead())) {
      throw MemoryBudget.exhausted();
    }
    return queues.with(
        call.queue(),
        open ->
            wait.map(CompletableFuture::completedFuture)
                .orElseGet(() -> open.settings().thenApply(ReceiveAction::defaultWait))
                .thenCompose(time -> claim(open.queue(), options.withWait(time), client))
                .thenApplyAsync(
                    claimed -> hand(byGroup(claimed), open.queue(), client, formatter), executor));
  }

  /** Ends every receive, now and later, as if the queue were empty. */
  public void stop() {
    stopping = true;
    waiting.forEach(Runnable::run);
  }

  private CompletableFuture<List<Delivery>> claim(
      MessageQueue queue, ReceiveOptions options, ActionRequest.Client client) {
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
      List<Delivery> claimed,
      MessageQueue queue,
      ActionRequest.Client client,
      DeliveryFormatter formatter) {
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
      if (!client.reserve(formatter.charge(delivery, body))) {
        break;
      }
      bodies.add(body);
    }
    giveBack(claimed.subList(bodies.size(), claimed.size()), queue);
    if (bodies.isEmpty()) {
      throw MemoryBudget.exhausted();
    }
    List<Map<String, Object>> messages =
        IntStream.range(0, bodies.size())
            .mapToObj(i -> formatter.of(claimed.get(i), bodies.get(i)))
            .toList();
    List<Receipt> handed = receiptsOf(claimed.subList(0, messages.size()));
    client.ifUndelivered(() -> release(handed, queue));
    metrics.count(GatewayMetrics.Event.RECEIVED, messages.size());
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
        released -> metrics.count(GatewayMetrics.Event.GIVEN_BACK, released.size()),
        errors::log);
  }

  private static List<Receipt> receiptsOf(List<Delivery> deliveries) {
    return deliveries.stream().map(Delivery::receipt).toList();
  }

  /** SQS lists a FIFO group's messages together. */
  private static List<Delivery> byGroup(List<Delivery> claimed) {
    return claimed.stream()
        .collect(Collectors.groupingBy(Delivery::group, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private static Duration defaultWait(QueueSettings settings) {
    return Duration.ofSeconds(TaggedAttribute.WAIT.numberIn(settings));
  }
}
