package io.okuri.engine.transition;

import io.okuri.DamagedObjectException;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.read.IndexScan;
import io.okuri.engine.read.SearchLookahead;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.Predicate;

/**
 * Chooses a claim's messages in a standard queue. Each key gives them from its holds, and then from
 * its log or keyed lane and its delay lanes.
 */
final class StandardSelector {
  /**
   * A delay lane with this many gaps, which wrong clocks and tenants' limits make, is not taken
   * from past a message that is not due.
   */
  private static final int RAGGED = 256;

  private final ManifestDraft draft;
  private final ClaimAdmission admission;
  private final ClaimBuilder claim;
  private final LongFunction<Positions> unreadable;

  StandardSelector(
      ManifestDraft draft,
      ClaimAdmission admission,
      ClaimBuilder claim,
      LongFunction<Positions> unreadable) {
    this.admission = admission;
    this.draft = draft;
    this.claim = claim;
    this.unreadable = unreadable;
  }

  void select(InFlight inFlight) {
    Map<LaneKey, List<Lane>> lanes = new LinkedHashMap<>();
    draft
        .lanes()
        .forEach(lane -> lanes.computeIfAbsent(lane.key(), key -> new ArrayList<>()).add(lane));
    Map<LaneKey, List<Hold>> holds = new HashMap<>();
    for (Hold hold : inFlight.takeable()) {
      if (MoveTransitions.isExhausted(draft, hold)) {
        MoveTransitions.deadLetterExpired(draft, hold);
      } else {
        holds.computeIfAbsent(draft.lane(hold.lane()).key(), key -> new ArrayList<>()).add(hold);
      }
    }
    List<FairShare.Source> sources = new ArrayList<>();
    lanes.forEach(
        (key, ofKey) ->
            sources.add(sourceOf(key, ofKey, holds.getOrDefault(key, List.of()), inFlight)));
    FairShare.divide(draft, admission, sources);
  }

  private FairShare.Source sourceOf(
      LaneKey key, List<Lane> lanes, List<Hold> holds, InFlight inFlight) {
    long waiting =
        lanes.stream().filter(this::mayBeDue).mapToLong(lane -> lane.fresh().size()).sum()
            + holds.stream().mapToLong(hold -> draft.holds().positionsOf(hold).size()).sum();
    return new FairShare.Source(
        key,
        admission.tenants().room(key) == 0 ? 0 : waiting,
        lanes.stream().mapToLong(inFlight::in).sum(),
        1,
        key.isMixed(),
        () ->
            take(
                lanes.stream().map(lane -> draft.lane(lane.id())).filter(this::mayBeDue).toList(),
                holds));
  }

  private boolean mayBeDue(Lane lane) {
    return !lane.fresh().isEmpty() && !lane.notDue().contains(draft.now());
  }

  private void take(List<Lane> lanes, List<Hold> holds) {
    for (Hold hold : holds) {
      if (admission.messagesLeft() > 0) {
        claim.takeOver(hold, draft.holds().positionsOf(hold).minus(unreadable.apply(hold.lane())));
      }
    }
    // Alternate between the log and the delay lanes, so that neither starves. The choice hashes the
    // next token, since a transition may not use randomness.
    boolean delayedFirst = draft.nextToken() * 0x9E3779B97F4A7C15L < 0;
    if (delayedFirst) {
      takeFromDelayLanes(lanes);
    }
    lanes.stream().filter(lane -> !lane.isDelayLane()).forEach(this::takeInOrder);
    if (!delayedFirst) {
      takeFromDelayLanes(lanes);
    }
  }

  /** All that was sent to such a lane is due and untried, so a claim seldom needs its index. */
  private void takeInOrder(Lane lane) {
    if (admission.tenants().needsIndex(lane)
        || lane.extents().stream().anyMatch(extent -> !extent.summary().anyHidden().isEmpty())) {
      if (admission.admitsFresh()) {
        takeFrom(lane);
      }
      return;
    }
    Positions fresh = lane.fresh().minus(unreadable.apply(lane.id()));
    while (admission.admitsFresh()) {
      Positions wanted = admission.affordable(lane.id(), admission.tenants().admit(lane, fresh));
      Positions lost = draft.unfoldAround(lane.id(), wanted);
      if (lost.isEmpty()) {
        claim.takeFresh(lane.id(), Map.of(DeliveryMetadata.PLAIN, wanted));
        return;
      }
      fresh = fresh.minus(lost);
    }
  }

  private void takeFromDelayLanes(List<Lane> lanes) {
    List<Lane> due =
        lanes.stream()
            .filter(Lane::isDelayLane)
            .sorted(Comparator.comparingLong(lane -> lane.notDue().until()))
            .toList();
    SearchLookahead ahead = new SearchLookahead();
    for (Lane delayLane : due) {
      if (!admission.admitsFresh() || !ahead.step(() -> takeFrom(delayLane))) {
        break;
      }
    }
    ahead.finish();
  }

  private boolean takeFrom(Lane lane) {
    Positions readable = lane.fresh().minus(unreadable.apply(lane.id()));
    DueScan due = new DueScan(lane);
    due.run(lane, readable);
    long taken = claim.takeFresh(lane.id(), due.entries);
    if (taken > 0 && taken == due.entries.size() && readable.equals(lane.fresh())) {
      draft.put(draft.lane(lane.id()).notDueIn(due.notDue));
    }
    return true;
  }

  /**
   * Finds a lane's due messages that the tenants' limit allows, and when none of the rest is due.
   */
  private final class DueScan extends IndexScan {
    private final boolean frontOnly;
    private final long wanted;
    private final Predicate<IndexEntry> withinLimit;
    private final List<IndexEntry> entries = new ArrayList<>();
    private TimeWindow notDue = TimeWindow.ALWAYS;
    private int overLimit;

    DueScan(Lane lane) {
      super(draft.reader());
      this.frontOnly = lane.isDelayLane() && lane.fresh().rangeCount() >= RAGGED;
      this.wanted = Math.min(admission.messagesLeft(), admission.tenants().room(lane.key()));
      this.withinLimit = admission.tenants().filter(lane);
    }

    @Override
    protected Step approach(ExtentSummary summary, Positions share) {
      if (summary.allHidden().contains(draft.now())) {
        return pass(summary.allHidden()) ? Step.SKIP : Step.STOP;
      }
      return hasRoom() ? Step.ENTER : Step.STOP;
    }

    @Override
    protected boolean visitEntry(IndexEntry entry) {
      TimeWindow hidden = entry.metadata().hidden();
      if (hidden.contains(draft.now())) {
        return pass(hidden);
      } else if (!hasRoom()) {
        return false;
      } else if (withinLimit.test(entry)) {
        return entries.add(entry);
      }
      notDue = TimeWindow.NEVER;
      return ++overLimit < TenantLimit.LOOK_AHEAD;
    }

    @Override
    protected boolean visitDamage(
        ExtentSummary summary, Positions share, DamagedObjectException cause) {
      notDue = TimeWindow.NEVER;
      return true;
    }

    private boolean pass(TimeWindow hidden) {
      notDue = frontOnly ? TimeWindow.NEVER : notDue.intersect(hidden);
      return !frontOnly;
    }

    private boolean hasRoom() {
      boolean more = entries.size() < wanted;
      notDue = more ? notDue : TimeWindow.NEVER;
      return more;
    }
  }
}
