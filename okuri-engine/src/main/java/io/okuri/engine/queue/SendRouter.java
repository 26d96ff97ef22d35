package io.okuri.engine.queue;

import io.okuri.Durations;
import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.QueueSettings;
import io.okuri.SendResult;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.format.MessageCodec;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.ExtentExpiry;
import io.okuri.engine.lane.JobDetails;
import io.okuri.engine.lane.KeyDigest;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.lane.MessageRecord;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.send.OutgoingMessage;
import io.okuri.engine.send.ShardProducer;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.Append;
import io.okuri.engine.value.Formats;
import io.okuri.engine.value.JobIds;
import io.okuri.engine.value.JobKey;
import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Turns messages into records, and hands each to the producer of the shard that it belongs in. */
final class SendRouter {
  /** A shard's two producers. Messages with a delay or a time of their own are batched apart. */
  private record ShardProducers(Shard shard, ShardProducer plain, ShardProducer ownDelay) {}

  private final NodeContext node;
  private final QueueName name;
  private final boolean fifo;
  private final List<ShardProducers> byShard;
  private ShardProducers preferred;
  private long lossesSeen;

  SendRouter(NodeContext node, List<Shard> shards, QueueDefinition definition) {

    this.node = node;
    this.name = shards.get(0).keys().queue();
    this.fifo = definition.settings().fifo();
    this.byShard =
        shards.stream()
            .map(
                s ->
                    new ShardProducers(
                        s, s.newProducer(definition, false), s.newProducer(definition, true)))
            .toList();
    this.preferred = byShard.get(node.ports().random().nextInt(byShard.size()));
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
    if (fifo && message.priority() != Message.DEFAULT_PRIORITY) {
      throw new IllegalArgumentException(
          name
              + " is a FIFO queue, which keeps each group in order, so a message cannot have a priority");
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
    Duration wait =
        message
            .delay()
            .or(() -> message.runAt().map(due -> Duration.between(node.ports().now(), due)))
            .orElse(Duration.ZERO);
    if (message.expireAfter().filter(expiry -> expiry.compareTo(wait) <= 0).isPresent()) {
      throw new IllegalArgumentException(
          "the message would expire before it is due, since its expiry counts from the send");
    }
  }

  CompletableFuture<SendResult> send(Message message) {
    UUID random = node.ports().newId();
    Instant now = node.ports().now();
    String scope = fifo && byShard.size() > 1 ? message.group().orElseThrow() : "";
    Optional<KeyDigest> group = message.group().map(KeyDigest::ofGroup);
    Optional<Append.Key> key =
        message.dedupKey().map(text -> new Append.Key(KeyDigest.ofKey(scope, text), false));
    ShardProducers producers = producersFor(group, key);
    UUID id = message.id().orElse(JobIds.of(now, producers.shard().keys().shard(), random));
    LaneKey lane = LaneKey.of(group, message.tenant(), message.priority());
    JobDetails job =
        JobDetails.of(
            new JobKey(id, 0), message.expireAfter(), now, producers.shard().state().settings());
    EncodedRecord encoded =
        new EncodedRecord(
            metadata(lane, hiddenWhen(message, now), job), MessageCodec.encode(id, now, message));
    return (isTimed(message) ? producers.ownDelay() : producers.plain())
        .send(new OutgoingMessage(id, encoded, key, lane));
  }

  /**
   * Takes a moved message. A FIFO queue keeps dead letters that have no group in one of their own.
   */
  CompletableFuture<SendResult> send(MessageRecord record) {
    return send(record, TimeWindow.NEVER, ExtentExpiry.NEVER, true);
  }

  /**
   * Takes a salvaged message, once within the dedup window, with the wait and expiry that it had.
   */
  CompletableFuture<SendResult> restore(MessageRecord record, DeliveryMetadata had) {
    QueueSettings settings = preferred.shard().state().settings();
    // It may have started in time, which only the lost manifest knew.
    boolean wouldBeDropped = settings.dropExpired() && had.isExpiredAt(node.ports().now());
    boolean mayExpire = had.attempts() == 0 && Formats.hasV2(settings) && !wouldBeDropped;
    return send(
        record.salvaged(),
        !fifo && had.hidden().contains(node.ports().now()) ? had.hidden() : TimeWindow.NEVER,
        mayExpire ? had.job().expiresAt() : ExtentExpiry.NEVER,
        false);
  }

  private CompletableFuture<SendResult> send(
      MessageRecord record, TimeWindow hidden, long expiresAt, boolean moved) {
    Optional<KeyDigest> group =
        fifo ? Optional.of(KeyDigest.ofGroup(record.group().orElse(""))) : Optional.empty();
    Optional<Append.Key> key = Optional.of(new Append.Key(KeyDigest.ofMove(record), moved));
    LaneKey lane = LaneKey.of(group, record.tenant(), record.priority());
    ShardProducers producers = producersFor(group, key);
    JobDetails job = JobDetails.of(record.key(), expiresAt, producers.shard().state().settings());
    EncodedRecord encoded =
        new EncodedRecord(metadata(lane, hidden, job), MessageCodec.encode(record));
    return (hidden.isEmpty() ? producers.plain() : producers.ownDelay())
        .send(new OutgoingMessage(record.id(), encoded, key, lane));
  }

  void flush() {
    for (ShardProducers producers : byShard) {
      producers.plain().flush();
      producers.ownDelay().flush();
    }
  }

  /**
   * A group, or else a key, always means the same shard. Other sends stay on one shard until this
   * node loses a race there, and then choose again at random.
   */
  private ShardProducers producersFor(Optional<KeyDigest> group, Optional<Append.Key> key) {
    Optional<KeyDigest> fixed = group.or(() -> key.map(Append.Key::digest));
    if (fixed.isPresent()) {
      return byShard.get(fixed.get().shard(byShard.size()));
    }
    if (preferred.plain().racesLost() > lossesSeen) {
      preferred = byShard.get(node.ports().random().nextInt(byShard.size()));
      lossesSeen = preferred.plain().racesLost();
    }
    return preferred;
  }

  private static boolean isTimed(Message message) {
    return message.delay().isPresent() || message.runAt().isPresent();
  }

  private static TimeWindow hiddenWhen(Message message, Instant now) {
    return message
        .delay()
        .map(delay -> TimeWindow.lasting(delay, now))
        .or(() -> message.runAt().filter(now::isBefore).map(TimeWindow::before))
        .orElse(TimeWindow.NEVER);
  }

  private static DeliveryMetadata metadata(LaneKey lane, TimeWindow hidden, JobDetails job) {
    return !lane.isOfOneGroup() && hidden.isEmpty() && job.equals(JobDetails.NONE)
        ? DeliveryMetadata.PLAIN
        : new DeliveryMetadata(0, hidden, lane.group(), job);
  }
}
