package io.okuri.engine.transition;

import io.okuri.engine.model.DeliveryMetadata;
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
 *
 * <p>Under {@linkplain ClaimRequest#sqsRules SQS's rules} the claim is filled a group at a time,
 * and an expired claim is taken over even if later messages of its group are still kept.
 */
final class FifoSelector {
  /** With something picked, a claim does not go through more segments than this for one more. */
  private static final int BARREN_SEGMENTS = 8;

  /** To fill a claim from one group, how many of a lane's positions are searched. */
  private static final int GROUP_SEARCH = 2_000;

  /** Each search may be that long, so the rest of a large claim is filled in the usual way. */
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
      if (take(new FreeGroupScan(draft.lane(laneId), oneGroup)) == 0 || !oneGroup) {
        return;
      }
    }
  }

  private boolean mayFillFromOneGroup() {
    return sqsRules && groupSearches++ < MAX_GROUP_SEARCHES;
  }

  private long take(FreeGroupScan scan) {
    scan.run(scan.lane, scan.lane.fresh());
    long taken = claim.takeFresh(scan.lane.id(), scan.picked);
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
        take(new FreeGroupScan(draft.lane(group.get(0).lane()), group.get(0).group()));
      }
    }
  }

  /** Picks the oldest fresh messages of a lane's groups that nobody holds. */
  private final class FreeGroupScan extends IndexScan {
    private final Lane lane;
    private final Positions damaged;
    private final long wanted;
    private final boolean keepsToFirstGroup;
    private final Set<Long> closed = new HashSet<>();
    private final Map<Long, Integer> counts = new HashMap<>();
    private final List<IndexEntry> picked = new ArrayList<>();
    private long lookedAt;
    private long lastShare;
    private int barren;

    /** The only group that it picks from, if it has settled on one. */
    private long only = DeliveryMetadata.NO_GROUP;

    /** Where it gives up looking for more of that group. */
    private long end = Long.MAX_VALUE;

    FreeGroupScan(Lane lane, boolean keepsToFirstGroup) {
      super(draft.reader());
      this.lane = lane;
      this.damaged = unreadable.apply(lane.id());
      this.keepsToFirstGroup = keepsToFirstGroup;
      this.wanted =
          Math.min(admission.messagesLeft(), lane.key().isOfOneGroup() ? perGroup : Long.MAX_VALUE);
    }

    /** For the messages that follow those of a group that this claim has taken over. */
    FreeGroupScan(Lane lane, long group) {
      this(lane, true);
      if (!lane.fresh().isEmpty()) {
        keepTo(group, lane.fresh().first());
      }
    }

    private void keepTo(long group, long from) {
      only = group;
      end = from + GROUP_SEARCH;
    }

    @Override
    protected Step approach(ExtentSummary summary, Positions share) {
      if (share.first() >= end) {
        return Step.STOP;
      }
      if (!summary.groups().isEmpty() && areClosed(summary.groups())) {
        return lane.key().isOfOneGroup() ? Step.STOP : Step.SKIP;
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
      barren += picked.isEmpty() && !hasGranted ? 0 : 1;
      return !areClosed(draft.reader().groups(segment));
    }

    @Override
    protected boolean visitEntry(IndexEntry entry) {
      Long group = entry.metadata().group();
      if (isClosed(group)) {
        return entry.position() < end;
      }
      if (entry.metadata().hidden().contains(draft.now()) || damaged.contains(entry.position())) {
        closed.add(group);
        return true;
      }
      if (counts.merge(group, 1, Integer::sum) == perGroup) {
        closed.add(group);
      }
      if (keepsToFirstGroup && only == DeliveryMetadata.NO_GROUP) {
        keepTo(group, entry.position());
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
      return closed.contains(group)
          || (only == DeliveryMetadata.NO_GROUP ? isHeld(group) : group != only);
    }

    /** Leaves an extent behind, which is safe only if it is known whose messages are in it. */
    private boolean passOver(ExtentSummary summary) {
      closed.addAll(summary.groups());
      return !summary.groups().isEmpty();
    }
  }
}
