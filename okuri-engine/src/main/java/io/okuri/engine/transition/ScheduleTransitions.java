package io.okuri.engine.transition;

import io.okuri.Message;
import io.okuri.Schedule;
import io.okuri.Schedules;
import io.okuri.SettingsConflictException;
import io.okuri.engine.format.MessageCodec;
import io.okuri.engine.format.ScheduleCodec;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.jobstate.JobSections;
import io.okuri.engine.jobstate.ScheduleCursor;
import io.okuri.engine.jobstate.ScheduleRule;
import io.okuri.engine.jobstate.StoredSchedule;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.JobDetails;
import io.okuri.engine.lane.KeyDigest;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.value.JobIds;
import io.okuri.engine.value.JobKey;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;

/** Stores and fires the root shard's schedules. */
public final class ScheduleTransitions {
  private static final int MAX_BYTES = 64 << 10;

  private ScheduleTransitions() {}

  public static Transition<StoredSchedule> put(
      long incarnation, String name, Schedule schedule, StoredSchedule.Template template) {
    ScheduleRule rule = ScheduleRule.of(schedule);
    return draft -> {
      draft.definition().requireLive(incarnation);
      Optional<StoredSchedule> old = draft.jobs().schedule(name);
      ScheduleCursor cursor =
          old.filter(same -> same.rule().hasTimesOf(rule))
              .map(StoredSchedule::cursor)
              .orElseGet(
                  () ->
                      ScheduleCursor.startingAt(
                          draft.now(),
                          schedule,
                          old.map(o -> o.cursor().recent()).orElse(List.of())));
      StoredSchedule stored =
          new StoredSchedule(
              name,
              rule,
              template,
              old.filter(StoredSchedule::paused).isPresent(),
              cursor,
              old.flatMap(StoredSchedule::last));
      JobSections next = draft.jobs().with(stored);
      if (next.schedules().size() > Schedules.MAX_SCHEDULES) {
        throw new SettingsConflictException(
            "too many schedules: a queue can have %d. Remove one, or use another queue"
                .formatted(Schedules.MAX_SCHEDULES));
      } else if (next.schedules().stream().mapToInt(StoredSchedule::bytes).sum() > MAX_BYTES) {
        throw new SettingsConflictException(
            "too many schedules: a queue's names, expressions and messages may total 64 KiB. Remove one, or use another queue");
      }
      draft.put(next);
      return stored;
    };
  }

  /** Each of these says whether there was such a schedule. */
  public static Transition<Boolean> remove(long incarnation, String name) {
    return change(incarnation, name, (draft, schedule) -> draft.put(draft.jobs().without(name)));
  }

  public static Transition<Boolean> setPaused(long incarnation, String name, boolean paused) {
    return change(
        incarnation,
        name,
        (draft, schedule) -> {
          ScheduleCursor cursor =
              schedule.paused() && !paused
                  ? ScheduleCursor.startingAt(
                      draft.now(), schedule.rule().parse(), schedule.cursor().recent())
                  : schedule.cursor();
          draft.put(draft.jobs().with(schedule.withPaused(paused).with(cursor)));
        });
  }

  public static Transition<Optional<UUID>> runNow(long incarnation, String name) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      return draft
          .jobs()
          .schedule(name)
          .map(
              schedule -> {
                StoredSchedule.Run run =
                    send(draft, schedule, draft.now()).orElseThrow(ManifestFullException::new);
                draft.put(draft.jobs().with(schedule.with(run)));
                return run.id();
              });
    };
  }

  /** Adds each run and moves its cursor in the one commit. With no room, both wait. */
  static void fireDue(ManifestDraft draft) {
    for (StoredSchedule first : draft.jobs().schedules()) {
      Optional<StoredSchedule> next = step(draft, first);
      while (next.isPresent()) {
        draft.put(draft.jobs().with(next.get()));
        next = step(draft, next.get());
      }
    }
  }

  private static Optional<StoredSchedule> step(ManifestDraft draft, StoredSchedule schedule) {
    return schedule
        .stepAt(draft.now())
        .flatMap(
            step -> {
              StoredSchedule moved = schedule.with(step.cursor());
              return step.due().isEmpty()
                      || (!schedule.rule().overlap()
                          && schedule.last().filter(run -> isUnfinished(draft, run)).isPresent())
                  ? Optional.of(moved)
                  : send(draft, schedule, step.due().get()).map(moved::with);
            });
  }

  /**
   * Ticks fire before a claim clears anything. So a run also counts as finished if the next claim
   * will end it, because it has expired, or its holder has gone and it gets no other attempt.
   */
  private static boolean isUnfinished(ManifestDraft draft, StoredSchedule.Run run) {
    Positions at = Positions.of(run.position());
    Optional<Hold> hold = draft.holds().sharesOf(run.lane(), at).keySet().stream().findAny();
    if (hold.isEmpty() || hold.get().isUnstarted()) {
      boolean waits =
          hold.isPresent()
              || draft
                  .findLane(run.lane())
                  .filter(lane -> lane.fresh().contains(run.position()))
                  .isPresent();
      return waits && Expiry.among(draft, run.lane(), at).isEmpty();
    }
    boolean last =
        MoveTransitions.isExhausted(draft, hold.get())
            || !draft.jobs().cancelled().among(hold.get(), at).isEmpty();
    return !hold.get().isLeaving() && !(last && draft.liveAmong(List.of(hold.get())).isEmpty());
  }

  /**
   * Gives nothing if the manifest has no room. A run is due, so it does not take the queue's delay.
   */
  private static Optional<StoredSchedule.Run> send(
      ManifestDraft draft, StoredSchedule schedule, Instant due) {
    KeyDigest bits =
        KeyDigest.ofRun(draft.writer(), draft.nextToken() + draft.sections().totals().sent());
    UUID id = JobIds.of(draft.now(), 0, new UUID(bits.high(), bits.low()));
    Message message =
        ScheduleCodec.messageOf(schedule)
            .withAttributes(
                Map.of(
                    Schedule.NAME_ATTRIBUTE,
                    schedule.name(),
                    Schedule.SCHEDULED_FOR_ATTRIBUTE,
                    due.toString()));
    LaneKey key =
        LaneKey.of(message.group().map(KeyDigest::ofGroup), message.tenant(), message.priority());
    JobDetails details =
        JobDetails.of(new JobKey(id, 0), message.expireAfter(), draft.now(), draft.settings());
    SegmentCodec.Encoded segment =
        SegmentCodec.encode(
            List.of(
                new EncodedRecord(
                    new DeliveryMetadata(0, TimeWindow.NEVER, key.group(), details),
                    MessageCodec.encode(id, draft.now(), message))));
    Extent.Inline content = segment.inline();
    Append.Batch batch =
        new Append.Batch(
            1, segment.summary(), content, true, List.of(), Map.of(key, Positions.of(0)));
    if (!Append.tryAdding(draft, batch)) {
      return Optional.empty();
    }
    Lane lane =
        draft.lanes().stream()
            .filter(
                some ->
                    some.extents().stream().anyMatch(extent -> extent.content().equals(content)))
            .findAny()
            .orElseThrow();
    return Optional.of(new StoredSchedule.Run(id, due, lane.id(), lane.end() - 1));
  }

  private static Transition<Boolean> change(
      long incarnation, String name, BiConsumer<ManifestDraft, StoredSchedule> change) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      Optional<StoredSchedule> schedule = draft.jobs().schedule(name);
      schedule.ifPresent(found -> change.accept(draft, found));
      return schedule.isPresent();
    };
  }
}
