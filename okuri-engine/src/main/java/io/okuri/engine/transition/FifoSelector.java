package io.okuri.engine.transition;

import io.okuri.engine.model.Extent;
import io.okuri.engine.model.ExtentSummary;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.IndexEntry;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.SizeLimits;
import io.okuri.engine.read.IndexScan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;

/**
 * Chooses a claim's messages in a FIFO queue. A group gives only its oldest unsettled messages, and
 * none while any of it is kept. A dead letter is no longer part of its group.
 */
final class FifoSelector {
  /** With something picked, a claim does not go through more segments than this for one more. */
  private static final int BARREN_SEGMENTS = 8;

  private final ManifestDraft draft;
  private final ClaimAdmission admission;
  private final ClaimBuilder claim;
  private final int perGroup;
  private final LongFunction<Positions> unreadable;
  private boolean tookOver;

  FifoSelector(
      ManifestDraft draft,
      ClaimAdmission admission,
      ClaimBuilder claim,
      int perGroup,
      LongFunction<Positions> unreadable) {
    this.admission = admission;
    this.draft = draft;
    this.claim = claim;
    this.perGroup = perGroup;
    this.unreadable = unreadable;
  }

  void select(InFlight inFlight) {
    for (long group : inFlight.takeable().stream().mapToLong(Hold::group).distinct().toArray()) {
      List<Hold> holds = new ArrayList<>(draft.holds().oldestFirst(draft.holds().ofGroup(group)));
      if (inFlight.takeable().containsAll(holds)) {
        holds.removeIf(
            h ->
                MoveTransitions.isExhausted(draft, h)
                    && MoveTransitions.deadLetterExpired(draft, h));
        takeOver(holds);
      }
    }
    if (!admission.admitsFresh()) {
      return;
    }
    tookOver = admission.granted() > 0;
    List<Lane> free =
        draft.lanes().stream()
            .filter(lane -> !lane.fresh().isEmpty() && !isHeld(lane.key().group()))
            .toList();
    Set<Long> behind = EarlierInLog.groupsAmong(free, draft);
    FairShare.divide(
        draft,
        admission,
        free.stream()
            .filter(lane -> !behind.contains(lane.key().group()))
            .map(
                lane ->
                    new FairShare.Source(
                        lane.key(),
                        lane.fresh().size(),
                        inFlight.in(lane),
                        perGroup,
                        lane.isPermanent(),
                        () -> takeFresh(lane.id())))
            .toList());
  }

  private boolean isHeld(long group) {
    return draft.holds().hasGroup(group);
  }

  private void takeFresh(long laneId) {
    Lane lane = draft.lane(laneId);
    if (admission.admitsFresh() && !isHeld(lane.key().group())) {
      FreeGroupScan scan = new FreeGroupScan(lane);
      scan.run(lane, lane.fresh());
      claim.takeFresh(laneId, scan.picked);
    }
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
      Positions damaged = run.intersect(unreadable.apply(left.get(0).lane()));
      Positions got =
          claim.takeOver(left.get(0), damaged.isEmpty() ? run : run.within(0, damaged.first()));
      taken += got.size();
      if (!got.equals(run)) {
        break;
      }
    }
    if (taken > 0) {
      // The group has a new holder, so the old one must not ack or extend the rest of its claim.
      draft.holds().oldestFirst(group).forEach(claim::fence);
    }
  }

  /** Picks the oldest fresh messages of a lane's groups that nobody holds. */
  private final class FreeGroupScan extends IndexScan {
    private final Positions damaged;
    private final long wanted;
    private final boolean oneGroup;
    private final Set<Long> closed = new HashSet<>();
    private final Map<Long, Integer> counts = new HashMap<>();
    private final List<IndexEntry> picked = new ArrayList<>();
    private long lookedAt;
    private long lastShare;
    private int barren;

    FreeGroupScan(Lane lane) {
      super(draft.reader());
      this.damaged = unreadable.apply(lane.id());
      this.oneGroup = lane.key().isOfOneGroup();
      this.wanted = Math.min(admission.messagesLeft(), oneGroup ? perGroup : Long.MAX_VALUE);
    }

    @Override
    protected Step approach(ExtentSummary summary, Positions share) {
      if (!summary.groups().isEmpty() && areClosed(summary.groups())) {
        return oneGroup ? Step.STOP : Step.SKIP;
      }
      if (summary.allHidden().contains(draft.now())) {
        return passOver(summary) ? Step.SKIP : Step.STOP;
      }
      lastShare = share.size();
      return barren < BARREN_SEGMENTS && lookedAt < SizeLimits.LOOK_AHEAD ? Step.ENTER : Step.STOP;
    }

    @Override
    protected boolean reach(Extent segment) {
      lookedAt += lastShare;
      barren += picked.isEmpty() && !tookOver ? 0 : 1;
      return !areClosed(draft.reader().groups(segment));
    }

    @Override
    protected boolean visitEntry(IndexEntry entry) {
      Long group = entry.metadata().group();
      if (isClosed(group)) {
        return true;
      }
      if (entry.metadata().hidden().contains(draft.now()) || damaged.contains(entry.position())) {
        closed.add(group);
        return true;
      }
      if (counts.merge(group, 1, Integer::sum) == perGroup) {
        closed.add(group);
      }
      picked.add(entry);
      barren = 0;
      return picked.size() < wanted;
    }

    @Override
    protected boolean visitDamage(ExtentSummary summary, Positions share) {
      return passOver(summary);
    }

    private boolean areClosed(List<Long> groups) {
      return groups.stream().allMatch(this::isClosed);
    }

    private boolean isClosed(long group) {
      return closed.contains(group) || isHeld(group);
    }

    /** Leaves an extent behind, which is safe only if it is known whose messages are in it. */
    private boolean passOver(ExtentSummary summary) {
      closed.addAll(summary.groups());
      return !summary.groups().isEmpty();
    }
  }
}
