package io.okuri.engine.queue;

import static java.util.Objects.requireNonNull;

import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.ReceiveOptions;
import io.okuri.SendResult;
import io.okuri.Settlement;
import io.okuri.engine.model.Definition;
import io.okuri.engine.model.Letter;
import io.okuri.engine.model.Ticket;
import io.okuri.engine.move.Mover;
import io.okuri.engine.move.Target;
import io.okuri.engine.port.Futures;
import io.okuri.engine.shard.Claimed;
import io.okuri.engine.shard.Claimer;
import io.okuri.engine.shard.NodeContext;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.Demand;
import io.okuri.engine.transition.Reading;
import io.okuri.engine.transition.Settle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One incarnation of a queue, as a node sends to it and receives from it. */
public final class OpenQueue implements Target {
  private final NodeContext node;
  private final QueueName name;
  private final Definition definition;
  private final List<Shard> shards;
  private final List<Claimer> claimers = new ArrayList<>();
  private final List<Mover> movers = new ArrayList<>();
  private final Dispatch dispatch;
  private final Receivers receivers;
  private final Operator operator;

  OpenQueue(Node owner, Shards all, Definition definition) {
    this.node = owner.context();
    this.name = all.name();
    this.definition = definition;
    this.shards = all.of(definition);
    this.dispatch = new Dispatch(node, shards, definition);
    for (Shard shard : shards) {
      Mover mover = new Mover(shard, definition.incarnation(), owner);
      movers.add(mover);
      claimers.add(new Claimer(shard, definition.incarnation()));
      shard.onActivity(
          () -> {
            mover.review();
            all.review();
          });
    }
    this.receivers = new Receivers(node, shards, claimers);
    this.operator = new Operator(owner, all, definition, movers);
  }

  public NodeContext node() {
    return node;
  }

  public QueueName name() {
    return name;
  }

  public List<Shard> shards() {
    return shards;
  }

  public Operator operator() {
    return operator;
  }

  @Override
  public boolean isFifo() {
    return definition.settings().fifo();
  }

  /** Refuses a message that contradicts the queue's settings. Safe on any thread. */
  public void check(Message message) {
    dispatch.check(message);
  }

  /** Sends a message that has been {@linkplain #check checked}. */
  public CompletableFuture<SendResult> send(Message message) {
    return dispatch.send(message);
  }

  @Override
  public CompletableFuture<Void> accept(List<Letter> letters) {
    CompletableFuture<List<SendResult>> sent = Futures.each(letters, dispatch::send);
    flush();
    return sent.thenAccept(results -> {});
  }

  /** Stores salvaged messages in order, and counts those that were no duplicates. */
  public CompletableFuture<Long> restore(List<Reading.Found> messages) {
    CompletableFuture<List<SendResult>> sent =
        Futures.each(
            messages, found -> dispatch.restore(found.letter(), found.parcel().traits().hidden()));
    flush();
    return sent.thenApply(results -> results.stream().filter(result -> !result.repeat()).count());
  }

  public void flush() {
    dispatch.flush();
  }

  public CompletableFuture<List<Claimed>> receive(ReceiveOptions options) {
    Demand demand = Demand.of(options);
    return receive(() -> demand, options.waitTime());
  }

  /**
   * Cancelling the future, on the loop, ends the wait.
   *
   * @param demand asked anew for each attempt to claim
   */
  public CompletableFuture<List<Claimed>> receive(Supplier<Demand> demand, Duration wait) {
    return receivers.receive(demand, wait);
  }

  /** Settles receipts in one commit for each shard, and gives the results in their order. */
  public CompletableFuture<List<Settlement>> settle(
      List<Ticket> tickets, Settle.Verdict verdict, Duration linger) {
    Map<Integer, List<Ticket>> byShard = new TreeMap<>();
    tickets.forEach(t -> byShard.computeIfAbsent(shardOf(t), s -> new ArrayList<>()).add(t));
    Map<Integer, Iterator<Settlement>> results = new HashMap<>();
    List<CompletableFuture<Void>> parts = new ArrayList<>();
    byShard.forEach(
        (shard, some) ->
            parts.add(
                claimers
                    .get(shard)
                    .settle(some, verdict, linger)
                    .thenAccept(settled -> results.put(shard, settled.iterator()))));
    return Futures.allChanges(parts, "only some shards' receipts may be settled")
        .thenApply(
            all ->
                tickets.stream().map(t -> requireNonNull(results.get(shardOf(t))).next()).toList());
  }

  /** Gives back messages of one receive that the application never saw. */
  public void release(List<Claimed> unseen) {
    if (!unseen.isEmpty()) {
      List<Ticket> tickets = unseen.stream().map(Claimed::ticket).toList();
      claimers.get(shardOf(tickets.get(0))).release(tickets);
    }
  }

  /** Completes when the moves that this node has begun have ended. */
  public CompletableFuture<Void> movesEnded() {
    return Futures.each(movers, Mover::idle).thenAccept(idle -> {});
  }

  public long incarnation() {
    return definition.incarnation();
  }

  void close() {
    flush();
    receivers.close();
  }

  /** A shard that an earlier incarnation had is of another lineage, so any shard calls it stale. */
  private int shardOf(Ticket ticket) {
    return ticket.shard() < claimers.size() ? ticket.shard() : 0;
  }
}
