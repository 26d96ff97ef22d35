package io.okuri.engine;

import static java.util.Objects.requireNonNull;

import io.okuri.Delivery;
import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.JobChange;
import io.okuri.JobStatus;
import io.okuri.Message;
import io.okuri.MessageFilter;
import io.okuri.MessagePage;
import io.okuri.MessageQueue;
import io.okuri.MessageState;
import io.okuri.OkuriException;
import io.okuri.QueueAdmin;
import io.okuri.QueueName;
import io.okuri.QueueSettings;
import io.okuri.QueueStats;
import io.okuri.QueuedMessage;
import io.okuri.Receipt;
import io.okuri.ReceiveOptions;
import io.okuri.Schedules;
import io.okuri.SendResult;
import io.okuri.Settlement;
import io.okuri.StaleReceiptException;
import io.okuri.Worker;
import io.okuri.engine.format.ReceiptCodec;
import io.okuri.engine.hold.ClaimedPosition;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.job.JobChanges;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Checks a call's arguments on the caller's thread, and hands the rest to the loop. */
final class EmbeddedQueue implements MessageQueue {
  private static final Duration LONGEST_WAIT = Duration.ofDays(365);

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
  public void ackWithResult(Receipt receipt, byte[] result) {
    ClaimedPosition job = ClaimedPosition.of(receipts.decode(receipt));
    LoopBridge.await(
        settle(
            receipt,
            new Settle.Ack(
                Map.of(job, new JobResult.Inline(ArgumentChecks.result(result))), false)));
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
    return peek(MessageFilter.all().withStates(MessageState.READY));
  }

  @Override
  public Stream<QueuedMessage> peek(MessageFilter filter) {
    return StreamSupport.stream(
        new PeekSpliterator(
            bridge, bridge.read(() -> queue.admin().browse(filter)), filter.progress()),
        false);
  }

  @Override
  public MessagePage peekPage(MessageFilter filter, int max) {
    return page(filter, max, Optional.empty());
  }

  @Override
  public MessagePage peekPage(MessageFilter filter, int max, String token) {
    return page(filter, max, Optional.of(token));
  }

  private MessagePage page(MessageFilter filter, int max, Optional<String> token) {
    ArgumentChecks.within("the size of a page", max, ReceiveOptions.MAX_MESSAGES);
    return bridge.read(() -> queue.admin().page(filter, max, token));
  }

  @Override
  public Optional<JobStatus> job(UUID id) {
    requireNonNull(id);
    return bridge.read(() -> queue.jobs().status(id));
  }

  @Override
  public CompletableFuture<Optional<JobStatus>> awaitJob(UUID id, Duration wait) {
    requireNonNull(id);
    ArgumentChecks.within("the wait", wait, Duration.ZERO, LONGEST_WAIT);
    CompletableFuture<Void> unwanted = new CompletableFuture<>();
    CompletableFuture<Optional<JobStatus>> status =
        bridge.handOver(startWait(() -> queue.waits().await(id, wait), unwanted));
    Futures.whenDone(status, () -> bridge.post(() -> unwanted.complete(null)));
    return status;
  }

  @Override
  public long cancelAll(MessageFilter filter, Consumer<JobChange> each) {
    return change(
        queue.cancelling(filter),
        filter,
        each,
        Set.of(JobChange.Outcome.CANCELLED, JobChange.Outcome.SIGNALLED));
  }

  @Override
  public long retryAll(MessageFilter filter, Consumer<JobChange> each) {
    return change(queue.retrying(filter), filter, each, Set.of(JobChange.Outcome.READY));
  }

  @Override
  public Schedules schedules() {
    return new EmbeddedSchedules(bridge, queue.schedules());
  }

  @Override
  public QueueAdmin admin() {
    return new EmbeddedAdmin(bridge, queue.admin());
  }

  @Override
  public String toString() {
    return "queue " + name();
  }

  private long change(
      JobChanges changes,
      MessageFilter filter,
      Consumer<JobChange> each,
      Set<JobChange.Outcome> counted) {
    requireNonNull(each);
    long count = 0;
    long examined = 0;
    for (var step = bridge.run(changes::next); step.isPresent(); step = bridge.run(changes::next)) {
      step.get().changes().forEach(each);
      count +=
          step.get().changes().stream().map(JobChange::outcome).filter(counted::contains).count();
      examined += step.get().examined();
      filter.progress().accept(examined);
    }
    return count;
  }

  private CompletableFuture<List<ClaimedMessage>> claim(
      ReceiveOptions options, CompletableFuture<Void> unwanted) {
    requireNonNull(options);
    return startWait(() -> queue.receive(options), unwanted);
  }

  /** Starts something that stops waiting if {@code unwanted} is completed on the loop. */
  private <T> CompletableFuture<T> startWait(
      Supplier<CompletableFuture<T>> operation, CompletableFuture<Void> unwanted) {
    return bridge.start(
        () -> {
          CompletableFuture<T> wait = operation.get();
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
