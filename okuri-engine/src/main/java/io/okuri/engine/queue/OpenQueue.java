package io.okuri.engine.queue;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.Message;
import io.okuri.MessageFilter;
import io.okuri.MessageState;
import io.okuri.OkuriException;
import io.okuri.QueueName;
import io.okuri.ReceiveOptions;
import io.okuri.SendResult;
import io.okuri.Settlement;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.fleet.ServedQueue;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.job.JobChanges;
import io.okuri.engine.job.JobLookup;
import io.okuri.engine.job.JobWaits;
import io.okuri.engine.lane.MessageRecord;
import io.okuri.engine.lane.Ordering;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.move.MessageMover;
import io.okuri.engine.move.MoveTarget;
import io.okuri.engine.port.Futures;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.receive.GrantRelay;
import io.okuri.engine.receive.ReceiveScheduler;
import io.okuri.engine.receive.ShardConsumer;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.Cancellation;
import io.okuri.engine.transition.ClaimRequest;
import io.okuri.engine.transition.RetryNow;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.value.Formats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One incarnation of a queue, as a node sends to it and receives from it. */
public final class OpenQueue implements MoveTarget, ServedQueue {
  private final NodeContext node;
  private final QueueName name;
  private final QueueDefinition definition;
  private final List<Shard> shards;
  private final List<ShardConsumer> consumers = new ArrayList<>();
  private final List<MessageMover> movers = new ArrayList<>();
  private final SendRouter router;
  private final ReceiveScheduler scheduler;
  private final AdminOperations admin;
  private final JobLookup jobs;
  private final JobWaits waits;

  OpenQueue(Node owner, QueueLifecycle lifecycle, QueueDefinition definition) {
    this.node = owner.context();
    this.name = lifecycle.name();
    this.definition = definition;
    this.shards = lifecycle.of(definition);
    this.router = new SendRouter(node, shards, definition);
    for (Shard shard : shards) {
      MessageMover mover = new MessageMover(node, shard, definition.incarnation(), owner);
      movers.add(mover);
      consumers.add(shard.newConsumer(definition, mover::finishOwn));
      shard.onActivity(
          () -> {
            mover.review();
            lifecycle.review();
          });
    }
    this.scheduler =
        new ReceiveScheduler(
            node,
            name,
            definition,
            (i, scheduler) -> shards.get(i).newPoller(consumers.get(i), scheduler));
    if (node.options().peers().isPresent() && !Formats.hasV2(definition.settings())) {
      node.listener()
          .onPeerFault(
              new OkuriException(
                  "queue %s has format 1, so this node writes to it directly. 'okuri upgrade %<s --yes' lets it use a coordinator"
                      .formatted(name)));
    }
    this.admin = new AdminOperations(owner, lifecycle, definition, movers);
    this.jobs =
        new JobLookup(
            node,
            shards,
            definition.incarnation(),
            other -> owner.openIfLive(other).thenApply(queue -> queue.map(OpenQueue::jobs)));
    this.waits = new JobWaits(node, jobs);
  }

  public NodeContext node() {
    return node;
  }

  public QueueName name() {
    return name;
  }

  public Ordering ordering() {
    return definition.ordering();
  }

  @Override
  public List<Shard> shards() {
    return shards;
  }

  public AdminOperations admin() {
    return admin;
  }

  public JobLookup jobs() {
    return jobs;
  }

  public JobWaits waits() {
    return waits;
  }

  public JobChanges cancelling(MessageFilter filter) {
    boolean evenIfClaimed = filter.states().contains(MessageState.IN_FLIGHT);
    return new JobChanges(
        node,
        jobs,
        filter,
        (lane, positions) -> new Cancellation(incarnation(), lane, positions, evenIfClaimed));
  }

  public JobChanges retrying(MessageFilter filter) {
    return new JobChanges(
        node, jobs, filter, (lane, positions) -> new RetryNow(incarnation(), lane, positions));
  }

  public ScheduleOperations schedules() {
    return new ScheduleOperations(this);
  }

  public int formatWhenOpened() {
    return definition.settings().format();
  }

  @Override
  public boolean isFifo() {
    return definition.settings().fifo();
  }

  /** Refuses a message that contradicts the queue's settings. Safe on any thread. */
  public void check(Message message) {
    router.check(message);
  }

  /** Sends a message that has been {@linkplain #check checked}. */
  public CompletableFuture<SendResult> send(Message message) {
    return router.send(message);
  }

  @Override
  public CompletableFuture<Void> accept(List<MessageRecord> records) {
    CompletableFuture<List<SendResult>> sent = Futures.each(records, router::send);
    flush();
    return sent.thenAccept(results -> {});
  }

  /** Stores salvaged messages in order, and counts those that were no duplicates. */
  public CompletableFuture<Long> restore(List<RecordReadResult.Found> messages) {
    CompletableFuture<List<SendResult>> sent =
        Futures.each(messages, found -> router.restore(found.record(), found.encoded().metadata()));
    flush();
    return sent.thenApply(results -> results.stream().filter(result -> !result.repeat()).count());
  }

  public void flush() {
    router.flush();
  }

  public CompletableFuture<List<ClaimedMessage>> receive(ReceiveOptions options) {
    ClaimRequest request = ClaimRequest.of(options);
    return receive(() -> request, options.waitTime());
  }

  /**
   * Cancelling the future, on the loop, ends the wait.
   *
   * @param request asked anew for each attempt to claim
   */
  public CompletableFuture<List<ClaimedMessage>> receive(
      Supplier<ClaimRequest> request, Duration wait) {
    return scheduler.receive(request, wait, Optional.empty());
  }

  @Override
  public CompletableFuture<?> receiveFor(
      Supplier<ClaimRequest> request, Duration wait, GrantRelay relay) {
    return scheduler.receive(request, wait, Optional.of(relay));
  }

  /** Hears that what the open receives ask for may have changed. */
  public void requestsChanged() {
    scheduler.requestsChanged();
  }

  /** Whether it had no message in any state, as of the last receive or later. */
  public CompletableFuture<Boolean> wasEmpty() {
    return Futures.each(
            shards,
            shard -> scheduler.isDelegating() ? shard.current() : completedFuture(shard.state()))
        .thenApply(states -> states.stream().allMatch(state -> state.size() == 0));
  }

  /** Settles receipts in one commit for each shard, and gives the results in their order. */
  public CompletableFuture<List<Settlement>> settle(
      List<DecodedReceipt> receipts, Settle.Verdict verdict, Duration linger) {
    Map<Integer, List<DecodedReceipt>> byShard = new TreeMap<>();
    receipts.forEach(
        receipt -> byShard.computeIfAbsent(shardOf(receipt), s -> new ArrayList<>()).add(receipt));
    Map<Integer, Iterator<Settlement>> results = new HashMap<>();
    List<CompletableFuture<Void>> parts = new ArrayList<>();
    byShard.forEach(
        (shard, some) ->
            parts.add(
                consumers
                    .get(shard)
                    .settle(some, verdict, linger)
                    .thenAccept(settled -> results.put(shard, settled.iterator()))));
    return Futures.allOrUnknownOutcome(parts, "only some shards' receipts may be settled")
        .thenApply(
            settled ->
                receipts.stream()
                    .map(receipt -> requireNonNull(results.get(shardOf(receipt))).next())
                    .toList());
  }

  /** Gives back messages of one receive that the application never saw. */
  public void release(List<ClaimedMessage> unseen) {
    if (!unseen.isEmpty()) {
      List<DecodedReceipt> receipts = unseen.stream().map(ClaimedMessage::decodedReceipt).toList();
      consumers.get(shardOf(receipts.get(0))).release(receipts);
    }
  }

  /** Completes when the moves that this node has begun have ended. */
  public CompletableFuture<Void> movesEnded() {
    return Futures.each(movers, MessageMover::idle).thenAccept(idle -> {});
  }

  @Override
  public long incarnation() {
    return definition.incarnation();
  }

  void close() {
    flush();
    scheduler.close();
    waits.close();
  }

  /** A receipt for a shard that no longer exists goes to shard 0, which finds it stale. */
  private int shardOf(DecodedReceipt receipt) {
    return receipt.shard() < consumers.size() ? receipt.shard() : 0;
  }
}
