package io.okuri.engine.transition;

import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Holder;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Limits;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.Slot;
import io.okuri.engine.model.Summary;
import io.okuri.engine.model.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Fills a basket from a FIFO queue. A group gives only its oldest unsettled messages, and none
 * while any of it is kept. A dead letter is no longer part of its group.
 */
final class FifoClaim extends Scan {
  /** With something picked, a claim does not go through more segments than this for one more. */
  private static final int BARREN_SEGMENTS = 8;

  private final Draft draft;
  private final Basket basket;
  private final int perGroup;
  private final Positions unreadable;
  private final Set<Long> closed = new HashSet<>();
  private final Map<Long, Integer> counts = new HashMap<>();
  private final List<Slot> picked = new ArrayList<>();
  private int barren;

  FifoClaim(Draft draft, Basket basket, int perGroup, Positions unreadable) {
    super(draft.library());
    this.draft = draft;
    this.basket = basket;
    this.perGroup = perGroup;
    this.unreadable = unreadable;
  }

  void run() {
    Set<Hold> kept = basket.keptHolds();
    Map<Long, List<Hold>> groups = new LinkedHashMap<>();
    for (Hold hold : draft.holds().oldestFirst(hold -> !hold.isLeaving())) {
      groups.computeIfAbsent(hold.group(), group -> new ArrayList<>()).add(hold);
    }
    groups.forEach(
        (group, holds) -> {
          if (holds.stream().noneMatch(kept::contains)) {
            holds.removeIf(h -> Departure.isExhausted(draft, h) && Departure.buryExpired(draft, h));
            takeOver(holds);
          }
          if (!holds.isEmpty()) {
            closed.add(group);
          }
        });
    if (basket.takesFresh()) {
      Lane log = draft.lane(Lane.LOG);
      run(log, log.fresh().take(Limits.LOOK_AHEAD));
      basket.takeFresh(Lane.LOG, picked);
    }
  }

  @Override
  Step approach(Summary summary, Positions share) {
    if (!summary.groups().isEmpty() && closed.containsAll(summary.groups())) {
      return Step.SKIP;
    }
    if (summary.allHidden().contains(draft.now())) {
      return passOver(summary) ? Step.SKIP : Step.STOP;
    }
    return barren < BARREN_SEGMENTS ? Step.ENTER : Step.STOP;
  }

  @Override
  boolean reach(Extent segment) {
    barren += picked.isEmpty() && basket.grants().isEmpty() ? 0 : 1;
    return !closed.containsAll(draft.library().groups(segment));
  }

  @Override
  boolean meet(Slot slot) {
    Long group = slot.traits().group();
    if (closed.contains(group)) {
      return true;
    }
    if (slot.traits().hidden().contains(draft.now()) || unreadable.contains(slot.position())) {
      closed.add(group);
      return true;
    }
    if (counts.merge(group, 1, Integer::sum) == perGroup) {
      closed.add(group);
    }
    picked.add(slot);
    barren = 0;
    return picked.size() < basket.room();
  }

  @Override
  boolean meetDamage(Summary summary, Positions share) {
    return passOver(summary);
  }

  /** Leaves an extent behind, which is safe only if it is known whose messages are in it. */
  private boolean passOver(Summary summary) {
    closed.addAll(summary.groups());
    return !summary.groups().isEmpty();
  }

  /** Takes a group's held messages in order, which may mean going to and fro between its holds. */
  private void takeOver(List<Hold> group) {
    long taken = 0;
    while (taken < perGroup && basket.room() > 0) {
      List<Hold> left = draft.holds().oldestFirst(group);
      if (left.isEmpty() || Departure.isExhausted(draft, left.get(0))) {
        break;
      }
      Positions run = draft.holds().positionsOf(left.get(0)).take(perGroup - taken);
      if (left.size() > 1) {
        run = run.within(0, draft.holds().positionsOf(left.get(1)).first());
      }
      Positions damaged = run.intersect(unreadable);
      Positions got =
          basket.takeOver(left.get(0), damaged.isEmpty() ? run : run.within(0, damaged.first()));
      taken += got.size();
      if (!got.equals(run)) {
        break;
      }
    }
    if (taken > 0) {
      draft.holds().oldestFirst(group).forEach(this::fence);
    }
  }

  /** The group has a new holder, so the old one must not ack or extend the rest of its claim. */
  private void fence(Hold hold) {
    if (hold.status() instanceof Hold.Claimed old) {
      Holder holder = Holder.of(old.holder().writer());
      Hold.Claimed nobodys = new Hold.Claimed(draft.newToken(), holder, old.since());
      Hold fenced = new Hold(hold.lane(), hold.attempts(), hold.group(), Window.NEVER, nobodys);
      draft.holds().move(hold, fenced, draft.holds().positionsOf(hold));
    }
  }
}
