package io.okuri.engine.queue;

import io.okuri.Durations;
import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.QueueSettings;
import io.okuri.SendResult;
import io.okuri.engine.format.RecordCodec;
import io.okuri.engine.model.Definition;
import io.okuri.engine.model.Digest;
import io.okuri.engine.model.Letter;
import io.okuri.engine.model.Parcel;
import io.okuri.engine.model.Traits;
import io.okuri.engine.model.Window;
import io.okuri.engine.shard.NodeContext;
import io.okuri.engine.shard.Outgoing;
import io.okuri.engine.shard.Producer;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.Append;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Turns messages into records, and hands each to the producer of the shard that it belongs in. */
final class Dispatch {
  /** A shard's two producers: see {@link Append.Batch} for what is timed. */
  private record Outlet(Shard shard, Producer plain, Producer timed) {}

  private final NodeContext node;
  private final QueueName name;
  private final boolean fifo;
  private final List<Outlet> outlets;
  private Outlet favourite;
  private long lossesSeen;

  Dispatch(NodeContext node, List<Shard> shards, Definition definition) {
    long incarnation = definition.incarnation();
    this.node = node;
    this.name = shards.get(0).keys().queue();
    this.fifo = definition.settings().fifo();
    this.outlets =
        shards.stream()
            .map(
                s ->
                    new Outlet(
                        s, new Producer(s, incarnation, false), new Producer(s, incarnation, true)))
            .toList();
    this.favourite = outlets.get(node.ports().random().nextInt(outlets.size()));
  }

  /** Refuses a message that contradicts the queue. Safe on any thread. */
  void check(Message message) {
    if (fifo && message.group().isEmpty()) {
      throw new IllegalArgumentException(name + " is a FIFO queue, so a message needs a group");
    }
    if (!fifo && message.group().isPresent()) {
      throw new IllegalArgumentException(
          name
              + " is not a FIFO queue, so it would not keep a group in order. Leave the group out");
    }
    if (fifo && isTimed(message)) {
      throw new IllegalArgumentException(
          name + " is a FIFO queue, so a message takes the queue's delay, and cannot have its own");
    }
    if (message.runAt().isPresent()
        && message.runAt().get().isAfter(node.ports().now().plus(QueueSettings.MAX_DELAY))) {
      throw new IllegalArgumentException(
          "the run-at time is more than " + Durations.format(QueueSettings.MAX_DELAY) + " ahead");
    }
  }

  CompletableFuture<SendResult> send(Message message) {
    UUID id = node.ports().newId();
    Instant now = node.ports().now();
    String scope = fifo && outlets.size() > 1 ? message.group().orElseThrow() : "";
    Optional<Digest> group = message.group().map(Digest::ofGroup);
    Optional<Append.Key> key =
        message.dedupKey().map(text -> new Append.Key(Digest.ofKey(scope, text), false));
    Outlet outlet = outletFor(group, key);
    Parcel parcel =
        new Parcel(traits(group, hiddenWhen(message, now)), RecordCodec.encode(id, now, message));
    return (isTimed(message) ? outlet.timed() : outlet.plain()).send(new Outgoing(id, parcel, key));
  }

  /**
   * Takes a moved message. A FIFO queue keeps dead letters that have no group in one of their own.
   */
  CompletableFuture<SendResult> send(Letter letter) {
    return send(letter, Window.NEVER, true);
  }

  /** Takes a salvaged message, once within the dedup window, and leaves it the wait that it had. */
  CompletableFuture<SendResult> restore(Letter letter, Window hidden) {
    return send(
        letter, !fifo && hidden.contains(node.ports().now()) ? hidden : Window.NEVER, false);
  }

  private CompletableFuture<SendResult> send(Letter letter, Window hidden, boolean moved) {
    Optional<Digest> group =
        fifo ? Optional.of(Digest.ofGroup(letter.group().orElse(""))) : Optional.empty();
    Optional<Append.Key> key = Optional.of(new Append.Key(Digest.ofMove(letter), moved));
    Parcel parcel = new Parcel(traits(group, hidden), RecordCodec.encode(letter));
    Outlet outlet = outletFor(group, key);
    return (hidden.isEmpty() ? outlet.plain() : outlet.timed())
        .send(new Outgoing(letter.id(), parcel, key));
  }

  void flush() {
    for (Outlet outlet : outlets) {
      outlet.plain().flush();
      outlet.timed().flush();
    }
  }

  /** A group, or else a key, always means the same shard. Other sends go where no race was lost. */
  private Outlet outletFor(Optional<Digest> group, Optional<Append.Key> key) {
    Optional<Digest> fixed = group.or(() -> key.map(Append.Key::digest));
    if (fixed.isPresent()) {
      return outlets.get(fixed.get().shard(outlets.size()));
    }
    if (favourite.shard().committer().losses() > lossesSeen) {
      favourite = outlets.get(node.ports().random().nextInt(outlets.size()));
      lossesSeen = favourite.shard().committer().losses();
    }
    return favourite;
  }

  private static boolean isTimed(Message message) {
    return message.delay().isPresent() || message.runAt().isPresent();
  }

  private static Window hiddenWhen(Message message, Instant now) {
    return message
        .delay()
        .map(delay -> Window.lasting(delay, now))
        .or(() -> message.runAt().filter(now::isBefore).map(Window::before))
        .orElse(Window.NEVER);
  }

  private static Traits traits(Optional<Digest> group, Window hidden) {
    return group.isEmpty() && hidden.isEmpty()
        ? Traits.PLAIN
        : new Traits(0, hidden, group.map(Digest::asGroup).orElse(Traits.NO_GROUP));
  }
}
