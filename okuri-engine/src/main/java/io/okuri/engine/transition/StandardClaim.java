package io.okuri.engine.transition;

import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.Slot;
import io.okuri.engine.model.Summary;
import io.okuri.engine.model.Traits;
import io.okuri.engine.model.Window;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;

/** Fills a basket from a standard queue: from its holds, then from its log and its runs. */
final class StandardClaim {
  /** A run with this many gaps, which only wrong clocks make, is taken from its front alone. */
  private static final int RAGGED = 256;

  private final Draft draft;
  private final Basket basket;
  private final LongFunction<Positions> unreadable;

  StandardClaim(Draft draft, Basket basket, LongFunction<Positions> unreadable) {
    this.draft = draft;
    this.basket = basket;
    this.unreadable = unreadable;
  }

  void run() {
    takeHeld();
    // Neither may starve the other, so a coin decides. A transition's only coin is its input.
    if (draft.nextToken() * 0x9E3779B97F4A7C15L < 0) {
      takeFromRuns();
      takeFromLog();
    } else {
      takeFromLog();
      takeFromRuns();
    }
  }

  private void takeHeld() {
    Holds holds = draft.holds();
    Set<Hold> kept = basket.keptHolds();
    for (Hold hold : holds.oldestFirst(hold -> !kept.contains(hold))) {
      if (Departure.isExhausted(draft, hold)) {
        Departure.buryExpired(draft, hold);
      } else if (basket.room() > 0) {
        basket.takeOver(hold, holds.positionsOf(hold).minus(unreadable.apply(hold.lane())));
      }
    }
  }

  /** All of a standard queue's log is due, so a claim needs no index. */
  private void takeFromLog() {
    Positions fresh = draft.lane(Lane.LOG).fresh().minus(unreadable.apply(Lane.LOG));
    while (basket.takesFresh()) {
      Positions wanted = basket.affordable(Lane.LOG, fresh);
      Positions lost = draft.unfoldAround(Lane.LOG, wanted);
      if (lost.isEmpty()) {
        basket.takeFresh(Lane.LOG, Map.of(Traits.PLAIN, wanted));
        return;
      }
      fresh = fresh.minus(lost);
    }
  }

  private void takeFromRuns() {
    List<Lane> awake =
        draft.lanes().stream()
            .filter(lane -> lane.id() != Lane.LOG && !lane.fresh().isEmpty())
            .filter(lane -> !lane.asleep().contains(draft.now()))
            .sorted(Comparator.comparingLong(lane -> lane.asleep().until()))
            .toList();
    ReadAhead ahead = new ReadAhead();
    for (Lane run : awake) {
      if (!basket.takesFresh() || !ahead.step(() -> takeFrom(run))) {
        break;
      }
    }
    ahead.finish();
  }

  private boolean takeFrom(Lane run) {
    Positions readable = run.fresh().minus(unreadable.apply(run.id()));
    Due due = new Due(run.fresh().rangeCount() >= RAGGED);
    due.run(run, readable);
    long taken = basket.takeFresh(run.id(), due.slots);
    if (taken > 0 && taken == due.slots.size() && readable.equals(run.fresh())) {
      draft.put(draft.lane(run.id()).asleepIn(due.asleep));
    }
    return true;
  }

  /** Finds a run's due messages, and when none of the rest is. */
  private final class Due extends Scan {
    private final boolean frontOnly;
    private final List<Slot> slots = new ArrayList<>();
    private Window asleep = Window.ALWAYS;

    Due(boolean frontOnly) {
      super(draft.library());
      this.frontOnly = frontOnly;
    }

    @Override
    Step approach(Summary summary, Positions share) {
      if (summary.allHidden().contains(draft.now())) {
        return pass(summary.allHidden()) ? Step.SKIP : Step.STOP;
      }
      return hasRoom() ? Step.ENTER : Step.STOP;
    }

    @Override
    boolean meet(Slot slot) {
      Window hidden = slot.traits().hidden();
      return hidden.contains(draft.now()) ? pass(hidden) : hasRoom() && slots.add(slot);
    }

    @Override
    boolean meetDamage(Summary summary, Positions share) {
      asleep = Window.NEVER;
      return true;
    }

    private boolean pass(Window hidden) {
      asleep = frontOnly ? Window.NEVER : asleep.intersect(hidden);
      return !frontOnly;
    }

    private boolean hasRoom() {
      boolean room = slots.size() < basket.room();
      asleep = room ? asleep : Window.NEVER;
      return room;
    }
  }
}
