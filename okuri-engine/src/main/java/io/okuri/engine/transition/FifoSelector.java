package io.okuri.engine.transition;

import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;

/**
 * Chooses a claim's messages in a FIFO queue. A group gives only its oldest unsettled messages, and
 * none while any of it is kept. A dead letter is no longer part of its group.
 *
 * <p>Under {@linkplain ClaimRequest#sqsRules SQS's rules} the claim is filled a group at a time,
 * and an expired claim is taken over even if later messages of its group are still kept.
 */
final class FifoSelector {
  /**
   * A search for more of one group may be long, so the rest of a large claim is filled in the usual
   * way.
   */
  private static final int MAX_GROUP_SEARCHES = 10;

  private final ManifestDraft draft;
  private final ClaimAdmission admission;
  private final ClaimBuilder claim;
  private final int perGroup;
  private final LongFunction<Positions> unreadable;
  private final boolean sqsRules;
  private boolean hasGranted;
  private int groupSearches;

  FifoSelector(
      ManifestDraft draft,
      ClaimAdmission admission,
      ClaimBuilder claim,
      ClaimRequest request,
      LongFunction<Positions> unreadable) {
    this.admission = admission;
    this.draft = draft;
    this.claim = claim;
    this.perGroup = request.perGroup();
    this.sqsRules = request.sqsRules();
    this.unreadable = unreadable;
  }

  void select(InFlight inFlight) {
    for (long group : inFlight.takeable().stream().mapToLong(Hold::group).distinct().toArray()) {
      List<Hold> holds = new ArrayList<>(draft.holds().oldestFirst(draft.holds().ofGroup(group)));
      if (inFlight.takeable().containsAll(holds) || mayOvertake(holds, inFlight)) {
        holds.removeIf(
            h ->
                inFlight.takeable().contains(h)
                    && MoveTransitions.isExhausted(draft, h)
                    && MoveTransitions.deadLetterExpired(draft, h));
        takeOver(holds, inFlight);
      }
    }
    if (!admission.admitsFresh()) {
      return;
    }
    hasGranted = admission.granted() > 0;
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

  /** Whether a group's oldest messages may be taken while its holder keeps later ones. */
  private boolean mayOvertake(List<Hold> group, InFlight inFlight) {
    return sqsRules
        && inFlight.takeable().contains(group.get(0))
        && group.stream().allMatch(h -> h.status() instanceof Hold.Claimed && h.lease().isEmpty());
  }

  private void takeFresh(long laneId) {
    while (admission.admitsFresh() && !isHeld(draft.lane(laneId).key().group())) {
      boolean oneGroup = mayFillFromOneGroup();
      if (take(
                  laneId,
                  oneGroup ? FreeGroupScan::pickFromFirstGroup : FreeGroupScan::pickFromAnyGroups)
              == 0
          || !oneGroup) {
        return;
      }
    }
  }

  private boolean mayFillFromOneGroup() {
    return sqsRules && groupSearches++ < MAX_GROUP_SEARCHES;
  }

  private long take(long laneId, Function<FreeGroupScan, List<IndexEntry>> pick) {
    FreeGroupScan.Need need =
        new FreeGroupScan.Need(admission.messagesLeft(), perGroup, hasGranted);
    long taken =
        claim.takeFresh(
            laneId,
            pick.apply(
                new FreeGroupScan(draft, draft.lane(laneId), unreadable.apply(laneId), need)));
    hasGranted |= sqsRules && taken > 0;
    return taken;
  }

  /** Takes a group's held messages in order, which may mean going to and fro between its holds. */
  private void takeOver(List<Hold> group, InFlight inFlight) {
    long taken = 0;
    while (taken < perGroup && admission.messagesLeft() > 0) {
      List<Hold> left = draft.holds().oldestFirst(group);
      if (left.isEmpty()
          || !inFlight.takeable().contains(left.get(0))
          || MoveTransitions.isExhausted(draft, left.get(0))) {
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
      List<Hold> left = draft.holds().oldestFirst(group);
      left.stream().filter(inFlight.takeable()::contains).forEach(claim::fence);
      if (left.isEmpty() && admission.admitsFresh() && mayFillFromOneGroup()) {
        take(group.get(0).lane(), scan -> scan.pickFrom(group.get(0).group()));
      }
    }
  }
}
