package io.okuri.engine.queue;

import io.okuri.Message;
import io.okuri.Schedule;
import io.okuri.ScheduleStatus;
import io.okuri.engine.format.ScheduleCodec;
import io.okuri.engine.jobstate.StoredSchedule;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.ScheduleTransitions;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** What is asked of a queue's schedules, which its root shard has. */
public final class ScheduleOperations {
  private static final int MAX_MESSAGE_BYTES = 16 << 10;
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_.-]{1,80}");

  private record Status(
      @Override String name,
      @Override Schedule schedule,
      @Override Message message,
      @Override boolean paused,
      @Override Optional<Instant> next,
      @Override Optional<Instant> last,
      @Override Optional<UUID> lastId)
      implements ScheduleStatus {}

  private final OpenQueue queue;
  private final Shard root;

  ScheduleOperations(OpenQueue queue) {
    this.queue = queue;
    this.root = queue.shards().get(0);
  }

  public CompletableFuture<ScheduleStatus> put(String name, Schedule schedule, Message message) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a schedule's name must be 1 to 80 letters, digits, '-', '_' or '.'");
    }
    StoredSchedule.Template template = templateOf(message);
    return queue
        .admin()
        .requireFormat2("a schedule")
        .thenCompose(
            able ->
                root.submit(ScheduleTransitions.put(queue.incarnation(), name, schedule, template)))
        .thenApply(ScheduleOperations::statusOf);
  }

  public CompletableFuture<List<ScheduleStatus>> list() {
    return root.current(queue.incarnation())
        .thenApply(
            state -> state.jobs().schedules().stream().map(ScheduleOperations::statusOf).toList());
  }

  public CompletableFuture<Boolean> setPaused(String name, boolean paused) {
    return root.submit(ScheduleTransitions.setPaused(queue.incarnation(), name, paused));
  }

  public CompletableFuture<Optional<UUID>> runNow(String name) {
    return root.submit(ScheduleTransitions.runNow(queue.incarnation(), name));
  }

  public CompletableFuture<Boolean> remove(String name) {
    return root.submit(ScheduleTransitions.remove(queue.incarnation(), name));
  }

  /** Refuses now whatever would fail each run. */
  private StoredSchedule.Template templateOf(Message message) {
    if (message.delay().isPresent()
        || message.runAt().isPresent()
        || message.dedupKey().isPresent()) {
      throw new IllegalArgumentException(
          "a schedule's message can have no delay, run-at time or dedup key");
    }
    if (queue.isFifo() && queue.shards().size() > 1) {
      throw new IllegalArgumentException(
          queue.name()
              + " is a FIFO queue with several shards, in which a schedule could not keep its group in order");
    }
    queue.check(message);
    StoredSchedule.Template template = ScheduleCodec.templateOf(message);
    if (template.record().length() > MAX_MESSAGE_BYTES
        || message.attributes().size() > Message.MAX_ATTRIBUTES - 2) {
      throw new IllegalArgumentException(
          "a schedule's message may have 16 KiB and %d attributes. Have it name what the job is to fetch"
              .formatted(Message.MAX_ATTRIBUTES - 2));
    }
    return template;
  }

  private static ScheduleStatus statusOf(StoredSchedule stored) {
    return new Status(
        stored.name(),
        stored.rule().parse(),
        ScheduleCodec.messageOf(stored),
        stored.paused(),
        stored.paused() ? Optional.empty() : Optional.of(stored.cursor().next()),
        stored.last().map(StoredSchedule.Run::due),
        stored.last().map(StoredSchedule.Run::id));
  }
}
