package io.okuri.engine.transition;

import io.okuri.engine.model.DeliveryMetadata;
import io.okuri.engine.model.ExtentSummary;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.IndexEntry;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.TimeWindow;
import io.okuri.engine.read.IndexScan;
import io.okuri.engine.read.SearchLookahead;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;

/**
 * Chooses a claim's messages in a standard queue: from its holds, then from its log and its delay
 * lanes.
 */
final class StandardSelector {
  /**
   * A delay lane with this many gaps, which only wrong clocks make, is taken from its front alone.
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

  /** Takes none of the {@code kept} holds. */
  void select(Set<Hold> kept) {
    takeHeld(kept);
    // Alternate between the log and the delay lanes, so that neither starves. The choice hashes the
    // next token, since a transition may not use randomness.

    if (draft.nextToken() * 0x9E3779B97F4A7C15L < 0) {
      takeFromDelayLanes();
      takeFromLog();
    } else {
      takeFromLog();
      takeFromDelayLanes();
    }
  }

  private void takeHeld(Set<Hold> kept) {
    HoldTable holds = draft.holds();

    for (Hold hold : holds.oldestFirst(hold -> !kept.contains(hold))) {
      if (MoveTransitions.isExhausted(draft, hold)) {
        MoveTransitions.deadLetterExpired(draft, hold);
      } else if (admission.messagesLeft() > 0) {
        claim.takeOver(hold, holds.positionsOf(hold).minus(unreadable.apply(hold.lane())));
      }
    }
  }

  /** All of a standard queue's log is due, so a claim needs no index. */
  private void takeFromLog() {
    long log = draft.log().id();
    Positions fresh = draft.log().fresh().minus(unreadable.apply(log));
    while (admission.admitsFresh()) {
      Positions wanted = admission.affordable(log, fresh);
      Positions lost = draft.unfoldAround(log, wanted);
      if (lost.isEmpty()) {
        claim.takeFresh(log, Map.of(DeliveryMetadata.PLAIN, wanted));
        return;
      }
      fresh = fresh.minus(lost);
    }
  }

  private void takeFromDelayLanes() {
    List<Lane> due =
        draft.lanes().stream()
            .filter(lane -> lane.kind() == Lane.Kind.DELAY && !lane.fresh().isEmpty())
            .filter(lane -> !lane.notDue().contains(draft.now()))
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

  private boolean takeFrom(Lane delayLane) {
    Positions readable = delayLane.fresh().minus(unreadable.apply(delayLane.id()));
    DueScan due = new DueScan(delayLane.fresh().rangeCount() >= RAGGED);
    due.run(delayLane, readable);
    long taken = claim.takeFresh(delayLane.id(), due.entries);
    if (taken > 0 && taken == due.entries.size() && readable.equals(delayLane.fresh())) {
      draft.put(draft.lane(delayLane.id()).notDueIn(due.notDue));
    }
    return true;
  }

  /** Finds a delay lane's due messages, and when none of the rest is. */
  private final class DueScan extends IndexScan {
    private final boolean frontOnly;
    private final List<IndexEntry> entries = new ArrayList<>();
    private TimeWindow notDue = TimeWindow.ALWAYS;

    DueScan(boolean frontOnly) {
      super(draft.reader());
      this.frontOnly = frontOnly;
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
      return hidden.contains(draft.now()) ? pass(hidden) : hasRoom() && entries.add(entry);
    }

    @Override
    protected boolean visitDamage(ExtentSummary summary, Positions share) {
      notDue = TimeWindow.NEVER;
      return true;
    }

    private boolean pass(TimeWindow hidden) {
      notDue = frontOnly ? TimeWindow.NEVER : notDue.intersect(hidden);
      return !frontOnly;
    }

    private boolean hasRoom() {
      boolean wanted = entries.size() < admission.messagesLeft();
      notDue = wanted ? notDue : TimeWindow.NEVER;
      return wanted;
    }
  }
}
