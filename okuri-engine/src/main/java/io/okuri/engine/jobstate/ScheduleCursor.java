package io.okuri.engine.jobstate;

import io.okuri.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Which tick of a schedule is next, in a way that no wrong clock can silence or make fire twice.
 *
 * <p>A cursor in a reader's far future is moved back, which fires nothing. The node that put it
 * there then finds it overdue. So it remembers its recent ticks, or the two nodes would fire one
 * tick in turn for ever.
 *
 * @param setAt what the clock said that chose {@code next}
 * @param recent the last ticks that were fired or passed over, oldest first
 */
public record ScheduleCursor(Instant next, Instant setAt, List<Instant> recent) {
  private static final int REMEMBERED = 16;

  /** Clocks that are this close wait for each other's cursors. */
  private static final Duration TOLERATED_SKEW = Duration.ofMinutes(1);

  /** A tick that is no later than this has not been missed, even if the next has come too. */
  private static final Duration SLIGHTLY_LATE = Duration.ofSeconds(5);

  /** A schedule that makes up no runs still fires one that is this late. */
  private static final Duration STILL_WORTH_FIRING = Duration.ofMinutes(1);

  /** The cursor's next place, and the tick to fire on the way, if any. */
  public record Step(ScheduleCursor cursor, Optional<Instant> due) {}

  public ScheduleCursor {
    recent = List.copyOf(recent);
  }

  /** A cursor that fires for nothing up to now, even after a slow clock has moved it back. */
  public static ScheduleCursor startingAt(Instant now, Schedule schedule, List<Instant> recent) {
    return new ScheduleCursor(now, now, recent).past(latestTick(schedule, now), now, schedule);
  }

  /** Whether {@link #stepAt} is worth asking. */
  public boolean mayMoveAt(Instant now) {
    return !now.isBefore(next) || now.plus(TOLERATED_SKEW).isBefore(setAt);
  }

  public Optional<Step> stepAt(Instant now, Schedule schedule) {
    if (now.isBefore(next)) {
      return schedule.nextAfter(now.plus(TOLERATED_SKEW)).isBefore(next)
          ? Optional.of(
              new Step(new ScheduleCursor(schedule.nextAfter(now), now, recent), Optional.empty()))
          : Optional.empty();
    }
    boolean missed = next.plus(SLIGHTLY_LATE).isBefore(now);
    Instant tick = missed ? latestTick(schedule, now) : next;
    if (missed && recent.contains(tick)) {
      // Moving on would only hide the next tick from the slower node that moved the cursor back.
      return Optional.empty();
    }
    boolean fires =
        !recent.contains(tick)
            && (schedule.catchUp() || !tick.plus(STILL_WORTH_FIRING).isBefore(now));
    return Optional.of(
        new Step(past(tick, now, schedule), fires ? Optional.of(tick) : Optional.empty()));
  }

  private ScheduleCursor past(Instant tick, Instant now, Schedule schedule) {
    List<Instant> ticks = new ArrayList<>(recent);
    ticks.remove(tick);
    ticks.add(tick);
    return new ScheduleCursor(
        schedule.nextAfter(tick),
        now,
        ticks.subList(Math.max(0, ticks.size() - REMEMBERED), ticks.size()));
  }

  /** By bisection, since a cursor may be millions of ticks behind. Ticks are a second apart. */
  private static Instant latestTick(Schedule schedule, Instant now) {
    Duration tooFar = Duration.ofSeconds(1);
    while (schedule.nextAfter(now.minus(tooFar)).isAfter(now)) {
      tooFar = tooFar.multipliedBy(2);
    }
    Instant before = now.minus(tooFar);
    for (Duration step = tooFar.dividedBy(2); step.toMillis() >= 500; step = step.dividedBy(2)) {
      before = schedule.nextAfter(before.plus(step)).isAfter(now) ? before : before.plus(step);
    }
    return schedule.nextAfter(before);
  }
}
