package io.okuri.sqs.move;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.sqs.mapping.QueueTags;
import io.okuri.sqs.protocol.Fields;
import io.okuri.sqs.protocol.Json;
import io.okuri.sqs.protocol.SqsErrorException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A task's record, which is kept in a reserved tag of its source queue. Only the gateway that runs
 * the task writes that tag, so a request to cancel has a tag of its own.
 *
 * @param destination empty if each message returns to the queue in which it failed
 * @param rate in messages a second
 */
public record MoveTask(
    String id,
    Optional<QueueName> destination,
    Optional<Integer> rate,
    long toMove,
    Instant startedAt,
    Progress progress) {
  /** A running task that has not reported for this long has lost its gateway. */
  static final Duration SILENCE = Duration.ofMinutes(1);

  static final String GATEWAY_LOST =
      "The gateway that ran the task stopped. Start another task to move the rest.";

  private static final String RECORD = QueueTags.holding("MoveTask.");
  private static final String CANCEL = QueueTags.holding("CancelMoveTask.");

  /** As SQS names them. */
  public enum Status {
    RUNNING,
    CANCELLING,
    CANCELLED,
    COMPLETED,
    FAILED
  }

  /** What a task's gateway last reported. */
  public record Progress(Status status, long moved, Optional<String> failure, Instant at) {}

  /** A queue's tasks as they stand, newest first. */
  public static List<MoveTask> allIn(QueueSettings settings, Instant now) {
    return settings.tags().entrySet().stream()
        .filter(tag -> tag.getKey().startsWith(RECORD))
        .flatMap(tag -> parse(tag.getKey().substring(RECORD.length()), tag.getValue()))
        .map(task -> task.judged(task.isCancelledIn(settings), now))
        .sorted(Comparator.comparing(MoveTask::startedAt).thenComparing(MoveTask::id).reversed())
        .toList();
  }

  public boolean isActive() {
    return progress.status() == Status.RUNNING || progress.status() == Status.CANCELLING;
  }

  public QueueOptions cancellation() {
    return QueueOptions.none().withTag(CANCEL + id, "");
  }

  boolean isCancelledIn(QueueSettings settings) {
    return settings.tags().containsKey(CANCEL + id);
  }

  MoveTask with(Progress next) {
    return new MoveTask(id, destination, rate, toMove, startedAt, next);
  }

  QueueOptions storedBy(QueueOptions options) {
    Map<String, String> record = new TreeMap<>();
    destination.ifPresent(queue -> record.put("destination", queue.value()));
    rate.ifPresent(perSecond -> record.put("rate", perSecond.toString()));
    record.put("toMove", Long.toString(toMove));
    record.put("startedAt", Long.toString(startedAt.toEpochMilli()));
    record.put("status", progress.status().name());
    record.put("moved", Long.toString(progress.moved()));
    progress.failure().ifPresent(reason -> record.put("failure", reason));
    record.put("reportedAt", Long.toString(progress.at().toEpochMilli()));
    return options.withTag(RECORD + id, Json.text(record));
  }

  QueueOptions removedBy(QueueOptions options) {
    return options.withoutTag(RECORD + id).withoutTag(CANCEL + id);
  }

  boolean isSilentAt(Instant now) {
    return Duration.between(progress.at(), now).abs().compareTo(SILENCE) > 0;
  }

  private MoveTask judged(boolean cancelled, Instant now) {
    if (!isActive() || (!cancelled && !isSilentAt(now))) {
      return this;
    }
    return with(
        cancelled
            ? new Progress(
                isSilentAt(now) ? Status.CANCELLED : Status.CANCELLING,
                progress.moved(),
                Optional.empty(),
                progress.at())
            : new Progress(
                Status.FAILED, progress.moved(), Optional.of(GATEWAY_LOST), progress.at()));
  }

  /** Anyone can write a tag through okuri's own API, so a bad record is passed over. */
  private static Stream<MoveTask> parse(String id, String json) {
    try {
      Fields record = Json.parse(json.getBytes(UTF_8));
      return Stream.of(
          new MoveTask(
              id,
              record.optionalText("destination").map(QueueName::new),
              record.optionalText("rate").map(Integer::valueOf),
              Long.parseLong(record.text("toMove")),
              Instant.ofEpochMilli(Long.parseLong(record.text("startedAt"))),
              new Progress(
                  Status.valueOf(record.text("status")),
                  Long.parseLong(record.text("moved")),
                  record.optionalText("failure"),
                  Instant.ofEpochMilli(Long.parseLong(record.text("reportedAt"))))));
    } catch (SqsErrorException | IllegalArgumentException notOurs) {
      return Stream.empty();
    }
  }
}
