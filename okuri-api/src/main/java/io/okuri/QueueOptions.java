package io.okuri;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Settings to ask of a queue. Only those that were set count: the others take their defaults in a
 * new queue, and are left alone in an existing one. Immutable.
 *
 * <pre>{@code
 * okuri.openOrCreate("invoices", QueueOptions.none().withVisibility(Duration.ofMinutes(5)))
 * }</pre>
 */
public final class QueueOptions {
  private static final Duration MAX_DEDUP_WINDOW = Duration.ofDays(14);
  private static final int NEWEST_FORMAT = 2;
  private static final int MAX_IN_FLIGHT = 1_000_000_000;
  private static final int MAX_TAG_NAME_BYTES = 512;
  private static final int MAX_TAGS_BYTES = 32 << 10;

  private final List<Consumer<SettingValues>> changes;

  private QueueOptions(List<Consumer<SettingValues>> changes) {
    this.changes = changes;
  }

  /** Asks for nothing. */
  public static QueueOptions none() {
    return new QueueOptions(List.of());
  }

  /**
   * Whether every message has a {@linkplain Message#withGroup group}, whose messages are delivered
   * in the order sent, to one holder at a time. The default is false. Fixed at creation.
   */
  public QueueOptions withFifo(boolean fifo) {
    return with(v -> v.fifo = fifo);
  }

  /**
   * How many manifests share the queue's traffic: 1 by default, and 64 at most. More let more nodes
   * commit at once, and each costs an idle consumer a request a second. Fixed at creation.
   */
  public QueueOptions withShards(int shards) {
    Checks.within("the number of shards", shards, 1, QueueSettings.MAX_SHARDS);
    return with(v -> v.shards = shards);
  }

  /** How long a received message stays hidden from other receivers. The default is 30 seconds. */
  public QueueOptions withVisibility(Duration visibility) {
    Checks.visibility(visibility);
    return with(v -> v.visibility = stored(visibility));
  }

  /**
   * How many deliveries a message gets before it moves to the dead-letter queue, whether they were
   * nacked or ran out of time. The default is 10, or no limit if the name ends in {@code -dlq}.
   */
  public QueueOptions withMaxAttempts(int attempts) {
    Checks.within("the maximum of attempts", attempts, 1, 1_000_000);
    return with(v -> v.maxAttempts = OptionalInt.of(attempts));
  }

  /** Delivers a message again however often it has failed. */
  public QueueOptions withUnlimitedAttempts() {
    return with(v -> v.maxAttempts = OptionalInt.empty());
  }

  /**
   * Where dead letters go: by default, the queue's name with {@code -dlq} added. It is an ordinary
   * queue, which is created on first use with no limit on attempts, and outlives this one.
   */
  public QueueOptions withDeadLetterQueue(String name) {
    QueueName checked = new QueueName(name);
    return with(v -> v.deadLetterQueue = checked);
  }

  /**
   * How long a {@linkplain Message#withDedupKey dedup key} is remembered: 5 minutes by default, and
   * from 1 second to 14 days. A key keeps the window that it was sent under.
   */
  public QueueOptions withDedupWindow(Duration window) {
    Checks.within("the dedup window", window, Duration.ofSeconds(1), MAX_DEDUP_WINDOW);
    return with(v -> v.dedupWindow = stored(window));
  }

  /** How long a message with no delay of its own waits before it is ready. The default is zero. */
  public QueueOptions withDelay(Duration delay) {
    Checks.delay(delay);
    return with(v -> v.delay = stored(delay));
  }

  /**
   * How many messages may be in flight at once, on all nodes together. The others stay ready, and
   * spend no attempt. There is no limit by default. Like the other limits, it needs one shard and
   * format 2.
   */
  public QueueOptions withMaxInFlight(int messages) {
    Checks.within("the maximum in flight", messages, 1, MAX_IN_FLIGHT);
    return with(v -> v.maxInFlight = OptionalInt.of(messages));
  }

  /** Removes the limit of {@link #withMaxInFlight}. */
  public QueueOptions withUnlimitedInFlight() {
    return with(v -> v.maxInFlight = OptionalInt.empty());
  }

  /**
   * As {@link #withMaxInFlight}, for each {@linkplain Message#withTenant tenant}. Messages that
   * have none are not counted. A FIFO queue refuses it.
   */
  public QueueOptions withMaxInFlightPerTenant(int messages) {
    Checks.within("the maximum in flight for a tenant", messages, 1, MAX_IN_FLIGHT);
    return with(v -> v.maxInFlightPerTenant = OptionalInt.of(messages));
  }

  /** Removes the limit of {@link #withMaxInFlightPerTenant}. */
  public QueueOptions withUnlimitedInFlightPerTenant() {
    return with(v -> v.maxInFlightPerTenant = OptionalInt.empty());
  }

  /**
   * How many deliveries any one period may have, on all nodes together, retries included. They may
   * all come at its start, so 1 a second is smoother than 60 a minute. See also {@link
   * #withMaxInFlight}.
   */
  public QueueOptions withRate(Rate rate) {
    requireNonNull(rate);
    return with(v -> v.rate = Optional.of(rate));
  }

  /** Removes the limit of {@link #withRate}. */
  public QueueOptions withUnlimitedRate() {
    return with(v -> v.rate = Optional.empty());
  }

  /**
   * How long a finished job's outcome and result are remembered for {@link MessageQueue#job}: a
   * second or more. By default they are not. A change applies to the records that there are. Needs
   * format 2.
   */
  public QueueOptions withKeep(Duration time) {
    Checks.within("the time to keep records", time, Duration.ofSeconds(1), QueueSettings.MAX_DELAY);
    return with(v -> v.keep = Optional.of(stored(time)));
  }

  /** Keeps no records of finished jobs, and deletes those that there are. */
  public QueueOptions withoutKeep() {
    return with(v -> v.keep = Optional.empty());
  }

  /**
   * The {@linkplain Message#withExpireAfter expiry} of the messages that arrive from now on with
   * none of their own. It counts from when each is due, so that a delay does not use it up. By
   * default nothing expires. Needs format 2.
   */
  public QueueOptions withExpireAfter(Duration time) {
    Checks.expiry(time);
    return with(v -> v.expireAfter = Optional.of(stored(time)));
  }

  /** Removes the default of {@link #withExpireAfter}, for the messages that arrive from now on. */
  public QueueOptions withoutExpireAfter() {
    return with(v -> v.expireAfter = Optional.empty());
  }

  /**
   * Whether expired messages are discarded. By default they become dead letters, so that a wrong
   * clock cannot lose one. Needs format 2.
   */
  public QueueOptions withDropExpired(boolean drop) {
    return with(v -> v.dropExpired = drop);
  }

  /**
   * Adds or replaces a tag: a label of the caller's own. A queue's tags may total 32 KiB. Names
   * that begin with {@code okuri.} or {@code aws:} are reserved.
   */
  public QueueOptions withTag(String name, String value) {
    Checks.text("a tag's name", name, MAX_TAG_NAME_BYTES);
    Checks.utf8("a tag's value", value);
    return with(v -> v.tags.put(name, value));
  }

  /** Removes a tag, if the queue has it. */
  public QueueOptions withoutTag(String name) {
    requireNonNull(name);
    return with(v -> v.tags.remove(name));
  }

  /**
   * The version of the stored format of a new queue: 1, which release 0.1 can share, or 2, which
   * later features need. By default it is 2, unless all the queues in the store have version 1. An
   * existing queue's changes only by {@link QueueAdmin#upgrade}.
   */
  public QueueOptions withFormat(int version) {
    Checks.within("the format", version, 1, NEWEST_FORMAT);
    return with(v -> v.format = version);
  }

  /**
   * What {@code settings} would be with these options.
   *
   * @throws IllegalArgumentException if the tags would be too large
   */
  public QueueSettings applyTo(QueueSettings settings) {
    QueueSettings changed = settings.with(v -> changes.forEach(change -> change.accept(v)));
    int tagBytes =
        changed.tags().entrySet().stream()
            .mapToInt(tag -> (tag.getKey() + tag.getValue()).getBytes(UTF_8).length)
            .sum();
    Checks.within("the size in bytes of a queue's tags", tagBytes, 0, MAX_TAGS_BYTES);
    return changed;
  }

  private QueueOptions with(Consumer<SettingValues> change) {
    return new QueueOptions(Stream.concat(changes.stream(), Stream.of(change)).toList());
  }

  private static Duration stored(Duration duration) {
    return Duration.ofMillis(duration.toMillis());
  }
}
