package io.okuri.engine.format;

import io.okuri.Message;
import io.okuri.engine.jobstate.ScheduleCursor;
import io.okuri.engine.jobstate.ScheduleRule;
import io.okuri.engine.jobstate.StoredSchedule;
import io.okuri.engine.lane.MessageRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** The root manifest's schedules, and the messages that they send. */
public final class ScheduleCodec {
  private ScheduleCodec() {}

  public static StoredSchedule.Template templateOf(Message message) {
    return new StoredSchedule.Template(
        MessageCodec.encode(new UUID(0, 0), Instant.EPOCH, message),
        message.expireAfter().map(time -> Duration.ofMillis(time.toMillis())));
  }

  public static Message messageOf(StoredSchedule schedule) {
    MessageRecord record =
        MessageCodec.decode("the schedule " + schedule.name(), schedule.template().record());
    Message message =
        Message.of(record.body().copy())
            .withAttributes(record.attributes())
            .withPriority(record.priority());
    message = record.group().map(message::withGroup).orElse(message);
    message = record.tenant().map(message::withTenant).orElse(message);
    return schedule.template().expireAfter().map(message::withExpireAfter).orElse(message);
  }

  static void write(ByteWriter out, List<StoredSchedule> schedules) {
    out.list(
        schedules,
        schedule -> {
          out.text(schedule.name());
          write(out, schedule.rule());
          out.sized(schedule.template().record());
          out.optional(schedule.template().expireAfter(), out::duration);
          out.flag(schedule.paused());
          write(out, schedule.cursor());
          out.optional(
              schedule.last(),
              run -> {
                out.uuid(run.id());
                out.instant(run.due());
                out.varint(run.lane());
                out.varint(run.position());
              });
        });
  }

  static List<StoredSchedule> read(ByteReader in) {
    return in.list(
        () ->
            new StoredSchedule(
                in.text(),
                new ScheduleRule(in.text(), in.text(), in.duration(), in.flag(), in.flag()),
                new StoredSchedule.Template(in.sized(), in.optional(in::duration)),
                in.flag(),
                new ScheduleCursor(in.instant(), in.instant(), in.list(in::instant)),
                in.optional(
                    () ->
                        new StoredSchedule.Run(
                            in.uuid(), in.instant(), in.varint(), in.varint()))));
  }

  private static void write(ByteWriter out, ScheduleRule rule) {
    out.text(rule.cron());
    out.text(rule.zone());
    out.duration(rule.interval());
    out.flag(rule.overlap());
    out.flag(rule.catchUp());
  }

  private static void write(ByteWriter out, ScheduleCursor cursor) {
    out.instant(cursor.next());
    out.instant(cursor.setAt());
    out.list(cursor.recent(), out::instant);
  }
}
