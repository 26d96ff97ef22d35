package io.okuri.engine.transition;

import io.okuri.engine.model.Extent;
import io.okuri.engine.model.ExtentSummary;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.HoldOwner;
import io.okuri.engine.model.IndexEntry;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.SizeLimits;
import io.okuri.engine.model.TimeWindow;
import io.okuri.engine.read.IndexScan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Chooses a claim's messages in a FIFO queue. A group gives only its oldest unsettled messages, and
 * none while any of it is kept. A dead letter is no longer part of its group.
 */
final class FifoSelector extends IndexScan {
  /** With something picked, a claim does not go through more segments than this for one more. */
  private static final int BARREN_SEGMENTS = 8;

  private final ManifestDraft draft;
  private final ClaimAdmission admission;
  private final ClaimBuilder claim;
  private final int perGroup;
  private final Positions unreadable;
  private final Set<Long> closed = new HashSet<>();
  private final Map<Long, Integer> counts = new HashMap<>();
  private final List<IndexEntry> picked = new ArrayList<>();
  private int barren;

  FifoSelector(
      ManifestDraft draft,
      ClaimAdmission admission,
      ClaimBuilder claim,
      int perGroup,
      Positions unreadable) {
    super(draft.reader());
    this.admission = admission;
    this.draft = draft;
    this.claim = claim;
    this.perGroup = perGroup;
    this.unreadable = unreadable;
  }

  /** Takes none of the {@code kept} holds, and nothing behind them. */
  void select(Set<Hold> kept) {
    Map<Long, List<Hold>> groups = new LinkedHashMap<>();
    for (Hold hold : draft.holds().oldestFirst(hold -> !hold.isLeaving())) {
      groups.computeIfAbsent(hold.group(), group -> new ArrayList<>()).add(hold);
    }
    groups.forEach(
        (group, holds) -> {
          if (holds.stream().noneMatch(kept::contains)) {
            holds.removeIf(
                h ->
                    MoveTransitions.isExhausted(draft, h)
                        && MoveTransitions.deadLetterExpired(draft, h));
            takeOver(holds);
          }
          if (!holds.isEmpty()) {
            closed.add(group);
          }
        });
    if (admission.admitsFresh()) {
      Lane log = draft.log();
      run(log, log.fresh().take(SizeLimits.LOOK_AHEAD));
      claim.takeFresh(log.id(), picked);
    }
  }

  @Override
  protected Step approach(ExtentSummary summary, Positions share) {
    if (!summary.groups().isEmpty() && closed.containsAll(summary.groups())) {
      return Step.SKIP;
    }
    if (summary.allHidden().contains(draft.now())) {
      return passOver(summary) ? Step.SKIP : Step.STOP;
    }
    return barren < BARREN_SEGMENTS ? Step.ENTER : Step.STOP;
  }

  @Override
  protected boolean reach(Extent segment) {
    barren += picked.isEmpty() && claim.grants().isEmpty() ? 0 : 1;
    return !closed.containsAll(draft.reader().groups(segment));
  }

  @Override
  protected boolean visitEntry(IndexEntry entry) {
    Long group = entry.metadata().group();
    if (closed.contains(group)) {
      return true;
    }
    if (entry.metadata().hidden().contains(draft.now()) || unreadable.contains(entry.position())) {
      closed.add(group);
      return true;
    }
    if (counts.merge(group, 1, Integer::sum) == perGroup) {
      closed.add(group);
    }
    picked.add(entry);
    barren = 0;
    return picked.size() < admission.messagesLeft();
  }

  @Override
  protected boolean visitDamage(ExtentSummary summary, Positions share) {
    return passOver(summary);
  }

  /** Leaves an extent behind, which is safe only if it is known whose messages are in it. */
  private boolean passOver(ExtentSummary summary) {
    closed.addAll(summary.groups());
    return !summary.groups().isEmpty();
  }

  /** Takes a group's held messages in order, which may mean going to and fro between its holds. */
  private void takeOver(List<Hold> group) {
    long taken = 0;
    while (taken < perGroup && admission.messagesLeft() > 0) {
      List<Hold> left = draft.holds().oldestFirst(group);
      if (left.isEmpty() || MoveTransitions.isExhausted(draft, left.get(0))) {
        break;
      }
      Positions run = draft.holds().positionsOf(left.get(0)).take(perGroup - taken);
      if (left.size() > 1) {
        run = run.within(0, draft.holds().positionsOf(left.get(1)).first());
      }
      Positions damaged = run.intersect(unreadable);
      Positions got =
          claim.takeOver(left.get(0), damaged.isEmpty() ? run : run.within(0, damaged.first()));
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
      HoldOwner holder = HoldOwner.of(old.holder().writer());
      Hold.Claimed nobodys = new Hold.Claimed(draft.newToken(), holder, old.since());
      Hold fenced = new Hold(hold.lane(), hold.attempts(), hold.group(), TimeWindow.NEVER, nobodys);
      draft.holds().move(hold, fenced, draft.holds().positionsOf(hold));
    }
  }
}
