package io.okuri.engine.world;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Finding;
import io.okuri.JobChange;
import io.okuri.JobStatus;
import io.okuri.Message;
import io.okuri.MessageFilter;
import io.okuri.MessageState;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.QueueStats;
import io.okuri.QueuedMessage;
import io.okuri.ReceiveOptions;
import io.okuri.RedriveOptions;
import io.okuri.SendResult;
import io.okuri.Settlement;
import io.okuri.engine.browse.MessageBrowser;
import io.okuri.engine.hold.ClaimedPosition;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.job.JobChanges;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.queue.ScheduleOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.value.Bytes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A node's queue, with calls that run the world until they are answered, and {@code start} ones.
 */
public record TestQueue(World world, TestNode node, OpenQueue queue) {
  /** Too large to ride inside a manifest. */
  public static String large(String label) {
    return label + " ".repeat(40_000);
  }

  public static List<String> numbered(int count) {
    return IntStream.range(0, count).mapToObj(i -> "m" + i).toList();
  }

  public static List<String> labels(List<? extends QueuedMessage> messages) {
    return messages.stream().map(message -> message.text().strip()).toList();
  }

  public Wire wire() {
    return node.wire;
  }

  public CompletableFuture<SendResult> startSend(String body) {
    return startSend(Message.of(body));
  }

  public CompletableFuture<SendResult> startSend(Message message) {
    return node.call(() -> queue.send(message));
  }

  public SendResult send(Message message) {
    return world.await(startSend(message));
  }

  public void send(String... bodies) {
    send(List.of(bodies));
  }

  public void send(List<String> bodies) {
    world.await(Futures.each(bodies, this::startSend));
  }

  /** Sends so many messages at once. */
  public void send(int count, IntFunction<Message> messages) {
    world.await(
        Futures.all(IntStream.range(0, count).mapToObj(messages).map(this::startSend).toList()));
  }

  public CompletableFuture<List<ClaimedMessage>> startReceive(ReceiveOptions options) {
    return node.call(() -> queue.receive(options));
  }

  public List<ClaimedMessage> receive(ReceiveOptions options) {
    return world.await(startReceive(options));
  }

  public List<ClaimedMessage> receive(int max) {
    return receive(ReceiveOptions.upTo(max));
  }

  public ClaimedMessage receiveOne() {
    List<ClaimedMessage> received = receive(1);
    assertThat(received).hasSize(1);
    return received.get(0);
  }

  public CompletableFuture<List<Settlement>> startSettle(
      List<ClaimedMessage> all, Settle.Verdict verdict) {
    List<DecodedReceipt> receipts = all.stream().map(ClaimedMessage::decodedReceipt).toList();
    return node.call(() -> queue.settle(receipts, verdict, Duration.ZERO));
  }

  public List<Settlement> settle(List<ClaimedMessage> all, Settle.Verdict verdict) {
    return world.await(startSettle(all, verdict));
  }

  public Settlement settle(ClaimedMessage one, Settle.Verdict verdict) {
    return settle(List.of(one), verdict).get(0);
  }

  public Settlement ack(ClaimedMessage one) {
    return settle(one, new Settle.Ack());
  }

  public Settlement nack(ClaimedMessage one, Duration delay) {
    return settle(one, new Settle.Nack(delay));
  }

  public Settlement extend(ClaimedMessage one, Duration by) {
    return settle(one, new Settle.Extend(by));
  }

  /** Receives and acks until nothing is ready, and gives the labels in order of delivery. */
  public List<String> drain() {
    List<String> labels = new ArrayList<>();
    for (List<ClaimedMessage> some = receive(1000); !some.isEmpty(); some = receive(1000)) {
      assertThat(settle(some, new Settle.Ack())).containsOnly(Settlement.APPLIED);
      labels.addAll(labels(some));
    }
    return labels;
  }

  public List<QueuedMessage> peek() {
    return peek(MessageFilter.all().withStates(MessageState.READY));
  }

  public Optional<JobStatus> job(UUID id) {
    return world.await(node.call(() -> queue.jobs().status(id)));
  }

  public JobChange cancel(UUID id) {
    return change(queue.cancelling(MessageFilter.all().withIds(List.of(id)))).get(0);
  }

  public JobChange retry(UUID id) {
    return change(queue.retrying(MessageFilter.all().withIds(List.of(id)))).get(0);
  }

  public CompletableFuture<Optional<JobChanges.Step>> startStep(JobChanges changes) {
    return node.call(changes::next);
  }

  public List<JobChange> change(JobChanges changes) {
    return Stream.generate(() -> world.await(startStep(changes)))
        .takeWhile(Optional::isPresent)
        .flatMap(step -> step.orElseThrow().changes().stream())
        .toList();
  }

  public Settlement ack(ClaimedMessage one, byte[] result) {
    return settle(
        one,
        new Settle.Ack(
            Map.of(
                ClaimedPosition.of(one.decodedReceipt()), new JobResult.Inline(Bytes.wrap(result))),
            false));
  }

  public <T> T schedules(Function<ScheduleOperations, CompletableFuture<T>> call) {
    return world.await(node.call(() -> call.apply(queue.schedules())));
  }

  public List<QueuedMessage> peek(MessageFilter filter) {
    List<QueuedMessage> seen = new ArrayList<>();
    for (MessageBrowser browser : operate(admin -> admin.browse(filter))) {
      Stream.generate(() -> world.await(browser.next()))
          .takeWhile(Optional::isPresent)
          .forEach(some -> seen.addAll(some.orElseThrow().messages()));
    }
    return seen;
  }

  public QueueStats stats() {
    return operate(AdminOperations::stats);
  }

  public TestWorker worker(Function<ClaimedMessage, TestWorker.Act> script) {
    return new TestWorker(this, script);
  }

  public QueueSettings configure(QueueOptions options) {
    return operate(admin -> admin.configure(options));
  }

  public CompletableFuture<Long> startRedrive(RedriveOptions options) {
    return node.call(() -> queue.admin().redrive(options));
  }

  public long redrive(RedriveOptions options) {
    return operate(admin -> admin.redrive(options));
  }

  /** The first finding on each subject. */
  public Map<String, String> status() {
    return operate(AdminOperations::status).stream()
        .collect(Collectors.toMap(Finding::subject, Finding::detail, (first, later) -> first));
  }

  public long gc() {
    return operate(AdminOperations::gc);
  }

  public void delete() {
    operate(AdminOperations::delete);
  }

  public void setPaused(boolean paused) {
    operate(admin -> admin.setPaused(paused));
  }

  public <T> T operate(Function<AdminOperations, CompletableFuture<T>> call) {
    return world.await(node.call(() -> call.apply(queue.admin())));
  }
}
