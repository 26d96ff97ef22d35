package io.okuri.engine;

import static java.util.Objects.requireNonNull;

import io.okuri.Delivery;
import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.OkuriException;
import io.okuri.QueueAdmin;
import io.okuri.QueueName;
import io.okuri.QueueSettings;
import io.okuri.QueueStats;
import io.okuri.QueuedMessage;
import io.okuri.Receipt;
import io.okuri.ReceiveOptions;
import io.okuri.SendResult;
import io.okuri.Settlement;
import io.okuri.StaleReceiptException;
import io.okuri.Worker;
import io.okuri.engine.format.ReceiptCodec;
import io.okuri.engine.model.DecodedReceipt;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Checks a call's arguments on the caller's thread, and hands the rest to the loop. */
final class EmbeddedQueue implements MessageQueue {
  private final LoopBridge bridge;
  private final OpenQueue queue;
  private final BackpressureSender sender;
  private final ReceiptCodec receipts;

  EmbeddedQueue(LoopBridge bridge, OpenQueue queue) {
    this.bridge = bridge;
    this.queue = queue;
    this.sender = new BackpressureSender(bridge, queue);
    this.receipts = new ReceiptCodec(queue.name());
  }

  @Override
  public QueueName name() {
    return queue.name();
  }

  @Override
  public SendResult send(Message message) {
    return LoopBridge.await(sender.send(message));
  }

  @Override
  public CompletableFuture<SendResult> sendAsync(Message message) {
    return sender.sendForCaller(message);
  }

  @Override
  public List<SendResult> sendAll(List<Message> messages) {
    return LoopBridge.await(sender.sendAll(messages));
  }

  @Override
  public CompletableFuture<List<SendResult>> sendAllAsync(List<Message> messages) {
    return bridge.handOver(sender.sendAll(messages));
  }

  @Override
  public void flush() {
    sender.flush();
  }

  @Override
  public List<Delivery> receive(ReceiveOptions options) {
    CompletableFuture<Void> unwanted = new CompletableFuture<>();
    CompletableFuture<List<ClaimedMessage>> claimed = claim(options, unwanted);
    try {
      // An interrupt leaves no unknown outcome, since whatever is claimed is released below.
      return List.copyOf(LoopBridge.awaitRead(claimed));
    } catch (OkuriException perhapsInterrupted) {
      bridge.post(
          () -> {
            unwanted.complete(null);
            Futures.when(claimed, queue::release, failure -> {});
          });
      throw perhapsInterrupted;
    }
  }

  @Override
  public CompletableFuture<List<Delivery>> receiveAsync(ReceiveOptions options) {
    CompletableFuture<Void> unwanted = new CompletableFuture<>();
    CompletableFuture<List<ClaimedMessage>> claimed = claim(options, unwanted);
    CompletableFuture<List<Delivery>> received =
        bridge.handOver(claimed.thenApply(List::copyOf), late -> queue.release(claimed.join()));
    Futures.whenDone(
        received,
        () -> {
          if (!claimed.isDone()) {
            bridge.post(() -> unwanted.complete(null));
          }
        });
    return received;
  }

  @Override
  public void ack(Receipt receipt) {
    LoopBridge.await(settle(receipt, new Settle.Ack()));
  }

  @Override
  public CompletableFuture<Void> ackAsync(Receipt receipt) {
    return bridge.handOver(settle(receipt, new Settle.Ack()));
  }

  @Override
  public List<Settlement> ackAll(List<Receipt> receipts) {
    return LoopBridge.await(settle(receipts, new Settle.Ack()));
  }

  @Override
  public CompletableFuture<List<Settlement>> ackAllAsync(List<Receipt> receipts) {
    return bridge.handOver(settle(receipts, new Settle.Ack()));
  }

  @Override
  public void nack(Receipt receipt, Duration delay) {
    LoopBridge.await(settle(receipt, nackAfter(delay)));
  }

  @Override
  public CompletableFuture<Void> nackAsync(Receipt receipt, Duration delay) {
    return bridge.handOver(settle(receipt, nackAfter(delay)));
  }

  @Override
  public List<Settlement> nackAll(List<Receipt> receipts, Duration delay) {
    return LoopBridge.await(settle(receipts, nackAfter(delay)));
  }

  @Override
  public CompletableFuture<List<Settlement>> nackAllAsync(List<Receipt> receipts, Duration delay) {
    return bridge.handOver(settle(receipts, nackAfter(delay)));
  }

  @Override
  public List<Settlement> releaseAll(List<Receipt> receipts) {
    return LoopBridge.await(settle(receipts, new Settle.Release(Duration.ZERO)));
  }

  @Override
  public CompletableFuture<List<Settlement>> releaseAllAsync(List<Receipt> receipts) {
    return bridge.handOver(settle(receipts, new Settle.Release(Duration.ZERO)));
  }

  @Override
  public void extend(Receipt receipt, Duration visibility) {
    LoopBridge.await(settle(receipt, extendBy(visibility)));
  }

  @Override
  public CompletableFuture<Void> extendAsync(Receipt receipt, Duration visibility) {
    return bridge.handOver(settle(receipt, extendBy(visibility)));
  }

  @Override
  public List<Settlement> extendAll(List<Receipt> receipts, Duration visibility) {
    return LoopBridge.await(settle(receipts, extendBy(visibility)));
  }

  @Override
  public CompletableFuture<List<Settlement>> extendAllAsync(
      List<Receipt> receipts, Duration visibility) {
    return bridge.handOver(settle(receipts, extendBy(visibility)));
  }

  @Override
  @SuppressWarnings("overloads")
  public Worker.Builder worker(Handler<Job> handler) {
    return batchWorker(1, WorkerBuilder.single(handler));
  }

  @Override
  @SuppressWarnings("overloads")
  public Worker.Builder batchWorker(int max, Handler<List<Job>> handler) {
    return new WorkerBuilder(bridge, Map.of(queue, 1), max, requireNonNull(handler));
  }

  @Override
  public QueueStats stats() {
    return bridge.read(queue.admin()::stats);
  }

  @Override
  public Stream<QueuedMessage> peek() {
    return StreamSupport.stream(
        new PeekSpliterator(bridge, bridge.read(queue.admin()::browse)), false);
  }

  @Override
  public QueueAdmin admin() {
    return new EmbeddedAdmin(bridge, queue.admin());
  }

  @Override
  public String toString() {
    return "queue " + name();
  }

  /** Starts a receive, which stops waiting if {@code unwanted} is completed on the loop. */
  private CompletableFuture<List<ClaimedMessage>> claim(
      ReceiveOptions options, CompletableFuture<Void> unwanted) {
    requireNonNull(options);
    return bridge.start(
        () -> {
          CompletableFuture<List<ClaimedMessage>> wait = queue.receive(options);
          Futures.whenDone(unwanted, () -> wait.cancel(false));
          return wait;
        });
  }

  private CompletableFuture<Void> settle(Receipt receipt, Settle.Verdict verdict) {
    return settle(List.of(receipt), verdict)
        .thenAccept(
            results -> {
              if (results.get(0) == Settlement.STALE) {
                throw new StaleReceiptException(
                    "the receipt is stale: its message has been settled or claimed again");
              }
            });
  }

  private CompletableFuture<List<Settlement>> settle(List<Receipt> all, Settle.Verdict verdict) {
    List<DecodedReceipt> decoded = all.stream().map(receipts::decode).toList();
    return bridge.start(() -> queue.settle(decoded, verdict, Duration.ZERO));
  }

  private static Settle.Verdict nackAfter(Duration delay) {
    return new Settle.Nack(
        ArgumentChecks.within("the delay", delay, Duration.ZERO, QueueSettings.MAX_DELAY));
  }

  private static Settle.Verdict extendBy(Duration visibility) {
    return new Settle.Extend(
        ArgumentChecks.within(
            "the extension", visibility, Duration.ZERO, QueueSettings.MAX_VISIBILITY));
  }
}
