package io.okuri.console.page;

import io.okuri.Durations;
import io.okuri.Schedule;
import io.okuri.ScheduleStatus;
import io.okuri.console.store.QueueWatches;
import io.okuri.console.store.SharedReads;
import io.okuri.console.web.PageRequest;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A queue's recurring jobs. */
record SchedulesPage(SharedReads reads, QueueWatches queues, MessageContents contents) {
  /** A run that is this late shows that no node is receiving. */
  private static final Duration OVERDUE = Duration.ofSeconds(30);

  record Row(
      String name,
      String when,
      String zone,
      String preview,
      boolean paused,
      boolean overdue,
      DisplayText.@Nullable Time next,
      DisplayText.@Nullable Time last,
      String lastId) {}

  void show(PageRequest exchange, String name) throws IOException {
    List<Row> rows =
        reads.read(
            List.of("schedules", name),
            () ->
                queues.use(name, queue -> queue.schedules().list()).stream()
                    .map(this::rowOf)
                    .toList());
    exchange.set("live", true).set("onSchedules", true);
    exchange.render(
        "schedules", "Schedules of " + name, Map.of("any", !rows.isEmpty(), "rows", rows));
  }

  private Row rowOf(ScheduleStatus status) {
    Schedule schedule = status.schedule();
    return new Row(
        status.name(),
        schedule
            .cron()
            .orElseGet(() -> "every " + Durations.format(schedule.interval().orElseThrow())),
        schedule.cron().isPresent() ? schedule.zone().getId() : "",
        contents.preview(status.message().body()),
        status.paused(),
        status.next().filter(next -> next.plus(OVERDUE).isBefore(Instant.now())).isPresent(),
        status.next().map(DisplayText.Time::of).orElse(null),
        status.last().map(DisplayText.Time::of).orElse(null),
        status.lastId().map(UUID::toString).orElse(""));
  }
}
