package io.okuri.engine.transition;

import io.okuri.DamagedObjectException;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.read.IndexScan;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Picks the oldest fresh messages of a FIFO lane's groups that nobody holds. It is used once. */
final class FreeGroupScan extends IndexScan {
  /** With something picked, a claim does not go through more segments than this for one more. */
  private static final int BARREN_SEGMENTS = 8;

  /** To fill a claim from one group, how many of a lane's positions are searched. */
  private static final int GROUP_SEARCH = 2_000;

  /**
   * What a claim can still take.
   *
   * @param hasSome whether it has messages already, and so should not search long for more
   */
  record Need(long messages, int perGroup, boolean hasSome) {}

  private final ManifestDraft draft;
  private final Lane lane;
  private final Positions damaged;
  private final Need need;
  private final Set<Long> closed = new HashSet<>();
  private final Map<Long, Integer> counts = new HashMap<>();
  private final List<IndexEntry> picked = new ArrayList<>();
  private boolean keepsToFirstGroup;
  private int barren;

  /** The only group that it picks from, if it has settled on one. */
  private long only = DeliveryMetadata.NO_GROUP;

  /** Where it gives up looking for more of that group. */
  private long end = Long.MAX_VALUE;

  FreeGroupScan(ManifestDraft draft, Lane lane, Positions damaged, Need need) {
    super(draft.reader());
    this.draft = draft;
    this.lane = lane;
    this.damaged = damaged;
    this.need = need;
  }

  List<IndexEntry> pickFromAnyGroups() {
    run(lane, lane.fresh());
    return picked;
  }

  List<IndexEntry> pickFromFirstGroup() {
    keepsToFirstGroup = true;
    return pickFromAnyGroups();
  }

  /** For the messages that follow those of a group that this claim has taken over. */
  List<IndexEntry> pickFrom(long group) {
    if (!lane.fresh().isEmpty()) {
      keepTo(group, lane.fresh().first());
    }
    return pickFromAnyGroups();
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
    return barren < BARREN_SEGMENTS && !isPastLookAhead() ? Step.ENTER : Step.STOP;
  }

  @Override
  protected boolean reach(Extent segment) {
    barren += picked.isEmpty() && !need.hasSome() ? 0 : 1;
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
    if (counts.merge(group, 1, Integer::sum) == need.perGroup()) {
      closed.add(group);
    }
    if (keepsToFirstGroup && picked.isEmpty()) {
      keepTo(group, entry.position());
    }
    picked.add(entry);
    barren = 0;
    return picked.size() < need.messages()
        && !(lane.key().isOfOneGroup() && closed.contains(group));
  }

  @Override
  protected boolean visitDamage(
      ExtentSummary summary, Positions share, DamagedObjectException cause) {
    return passOver(summary);
  }

  private void keepTo(long group, long from) {
    only = group;
    end = from + GROUP_SEARCH;
  }

  private boolean areClosed(List<Long> groups) {
    return groups.stream().allMatch(this::isClosed);
  }

  private boolean isClosed(long group) {
    return closed.contains(group)
        || (only == DeliveryMetadata.NO_GROUP ? draft.holds().hasGroup(group) : group != only);
  }

  /** Leaves an extent behind, which is safe only if it is known whose messages are in it. */
  private boolean passOver(ExtentSummary summary) {
    closed.addAll(summary.groups());
    return !summary.groups().isEmpty();
  }
}
