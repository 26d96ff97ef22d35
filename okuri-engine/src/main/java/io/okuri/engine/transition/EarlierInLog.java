package io.okuri.engine.transition;

import io.okuri.DamagedObjectException;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.read.IndexScan;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.value.Positions;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the FIFO groups that have a lane of their own, and still have fresh messages in the log
 * from before that. Those go first.
 */
final class EarlierInLog extends IndexScan {
  private final LoadedObjectReader reader;
  private final Set<Long> unseen;
  private final Set<Long> found = new HashSet<>();

  private EarlierInLog(LoadedObjectReader reader, Set<Long> groups) {
    super(reader);
    this.reader = reader;
    this.unseen = groups;
  }

  /** With those of which it cannot tell. */
  static Set<Long> groupsAmong(List<Lane> lanes, ManifestDraft draft) {
    List<Lane> doubtful =
        lanes.stream().filter(lane -> lane.behindLog() && !lane.fresh().isEmpty()).toList();
    EarlierInLog scan =
        new EarlierInLog(
            draft.reader(),
            new HashSet<>(doubtful.stream().map(lane -> lane.key().group()).toList()));
    long before = doubtful.stream().mapToLong(lane -> lane.fresh().first()).max().orElse(0);
    scan.run(draft.log(), draft.log().fresh().within(0, before));
    return scan.found;
  }

  @Override
  protected Step approach(ExtentSummary summary, Positions share) {
    if (!summary.groups().isEmpty() && Collections.disjoint(unseen, summary.groups())) {
      return unseen.isEmpty() ? Step.STOP : Step.SKIP;
    }
    if (isPastLookAhead()) {
      presume(List.copyOf(unseen));
    }

    return unseen.isEmpty() ? Step.STOP : Step.ENTER;
  }

  @Override
  protected boolean reach(Extent segment) {

    return !Collections.disjoint(unseen, reader.groups(segment));
  }

  @Override
  protected boolean visitEntry(IndexEntry entry) {
    presume(List.of(entry.metadata().group()));
    return !unseen.isEmpty();
  }

  @Override
  protected boolean visitDamage(
      ExtentSummary summary, Positions share, DamagedObjectException cause) {
    presume(summary.groups().isEmpty() ? List.copyOf(unseen) : summary.groups());
    return true;
  }

  private void presume(List<Long> groups) {
    for (Long group : groups) {
      if (unseen.remove(group)) {
        found.add(group);
      }
    }
  }
}
