package io.okuri.engine.queue;

import static java.util.Objects.requireNonNull;

import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.ReceiveOptions;
import io.okuri.SendResult;
import io.okuri.Settlement;
import io.okuri.engine.format.RecordCodec;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Definition;
import io.okuri.engine.model.Parcel;
import io.okuri.engine.model.Ticket;
import io.okuri.engine.model.Traits;
import io.okuri.engine.port.Futures;
import io.okuri.engine.shard.Claimed;
import io.okuri.engine.shard.Claimer;
import io.okuri.engine.shard.NodeContext;
import io.okuri.engine.shard.Producer;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.Settle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** One incarnation of a queue, as a node sends to it and receives from it. */
public final class OpenQueue {
  private final NodeContext node;
  private final QueueName name;
  private final long incarnation;
  private final List<Producer> producers;
  private final List<Claimer> claimers;
  private final Receivers receivers;
  private final Operator operator;

  OpenQueue(NodeContext node, Shards all, Definition definition) {
    List<Shard> shards = all.of(definition);
    this.node = node;
    this.name = all.name();
    this.incarnation = definition.incarnation();
    this.producers = shards.stream().map(shard -> new Producer(shard, incarnation)).toList();
    this.claimers = shards.stream().map(shard -> new Claimer(shard, incarnation)).toList();
    this.receivers = new Receivers(node, shards, claimers);
    this.operator = new Operator(node, all, definition);
  }

  public QueueName name() {
    return name;
  }

  public Operator operator() {
    return operator;
  }

  public CompletableFuture<SendResult> send(Message message) {
    UUID id = node.ports().newId();
    Bytes record = RecordCodec.encode(id, node.ports().now(), message);
    return producers.get(0).send(id, new Parcel(Traits.PLAIN, record));
  }

  public void flush() {
    producers.forEach(Producer::flush);
  }

  /** Cancelling the future, on the loop, ends the wait. */
  public CompletableFuture<List<Claimed>> receive(ReceiveOptions options) {
    return receivers.receive(options);
  }

  /** Settles receipts in one commit for each shard, and gives the results in their order. */
  public CompletableFuture<List<Settlement>> settle(
      List<Ticket> tickets, Settle.Verdict verdict, Duration linger) {
    Map<Integer, List<Ticket>> byShard = new TreeMap<>();
    tickets.forEach(t -> byShard.computeIfAbsent(shardOf(t), s -> new ArrayList<>()).add(t));
    Map<Integer, Iterator<Settlement>> results = new HashMap<>();
    return Futures.each(
            byShard.entrySet(),
            entry ->
                claimers
                    .get(entry.getKey())
                    .settle(entry.getValue(), verdict, linger)
                    .thenAccept(settled -> results.put(entry.getKey(), settled.iterator())))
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

  long incarnation() {
    return incarnation;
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
