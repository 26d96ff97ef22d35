package io.okuri.engine.status;

import io.okuri.DamagedObjectException;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.MessageRecord;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.read.IndexScan;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.value.Positions;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Finds a FIFO group that no claim can reach, because a few other groups, mixed together, fill all
 * that a claim looks at. Its messages wait however many handlers are idle.
 */
final class StarvedGroupScan extends IndexScan {
  /** With this many groups in reach that nobody holds, handlers have enough to do. */
  private static final int FREE_GROUPS = 8;

  private static final int MAX_SEGMENTS_READ = 256;

  private final Set<Long> inReach = new HashSet<>();
  private final long maxGroups;

  private boolean beyondReach;
  private int segments;
  private Positions found = Positions.NONE;

  private StarvedGroupScan(LoadedObjectReader reader, long maxGroups) {
    super(reader);
    this.maxGroups = maxGroups;
  }

  /** The first message of such a group. */
  static Optional<MessageRecord> find(ManifestState state, LoadedObjectReader reader) {
    Lane log = state.log();
    if (log.fresh().size() <= SizeLimits.LOOK_AHEAD) {
      return Optional.empty();
    }
    StarvedGroupScan scan =
        new StarvedGroupScan(
            reader,
            state.holds().keySet().stream().map(Hold::group).distinct().count() + FREE_GROUPS);
    scan.run(log, log.fresh());
    return RecordReadResult.of(log, scan.found, reader).found().stream()
        .map(RecordReadResult.Found::record)
        .findFirst();
  }

  @Override
  protected Step approach(ExtentSummary summary, Positions share) {
    if (inReach.size() > maxGroups || segments >= MAX_SEGMENTS_READ) {
      return Step.STOP;
    }
    beyondReach = isPastLookAhead();
    if (!beyondReach) {
      // A claim passes what a summary describes for nothing.
      inReach.addAll(summary.groups());
    }
    return !summary.groups().isEmpty() && inReach.containsAll(summary.groups())
        ? Step.SKIP
        : Step.ENTER;
  }

  @Override
  protected boolean reach(Extent segment) {
    segments++;

    return true;
  }

  @Override
  protected boolean visitEntry(IndexEntry entry) {
    if (!beyondReach) {
      inReach.add(entry.metadata().group());
    } else if (!inReach.contains(entry.metadata().group())) {
      found = Positions.of(entry.position());
    }
    return found.isEmpty();
  }

  @Override
  protected boolean visitDamage(
      ExtentSummary summary, Positions share, DamagedObjectException cause) {
    return true;
  }
}
