package io.okuri.engine.read;

import io.okuri.DamagedObjectException;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.value.Positions;
import java.util.List;

/** Goes through a lane's index in order, reading only where a summary leaves something to ask. */
public abstract class IndexScan {
  protected enum Step {
    ENTER,
    SKIP,
    STOP
  }

  private final LoadedObjectReader reader;
  private final SearchLookahead ahead = new SearchLookahead();

  private long positionsReached;

  protected IndexScan(LoadedObjectReader reader) {
    this.reader = reader;
  }

  /** Decides about a segment or page, of which {@code share} is wanted, from its summary. */
  protected abstract Step approach(ExtentSummary summary, Positions share);

  /** Hears that a segment is next, and says whether to go through its index. It may read. */
  protected boolean reach(Extent segment) {
    return true;
  }

  /** Sees a wanted message, and says whether to go on. */
  protected abstract boolean visitEntry(IndexEntry entry);

  /** Hears that an extent cannot be entered, and says whether to go on. */
  protected abstract boolean visitDamage(
      ExtentSummary summary, Positions share, DamagedObjectException cause);

  /** Whether it has gone through as many segments' messages as a FIFO claim looks at. */
  protected final boolean isPastLookAhead() {
    return positionsReached >= SizeLimits.LOOK_AHEAD;
  }

  public final void run(Lane lane, Positions wanted) {
    visit(lane.extents(), wanted);
    ahead.finish();
  }

  private boolean visit(List<Extent> extents, Positions wanted) {
    for (Extent extent : ExtentWalk.overlapping(extents, wanted)) {
      Positions share = extent.share(wanted);
      Step step = share.isEmpty() ? Step.SKIP : approach(extent.summary(), share);
      if (step == Step.STOP || (step == Step.ENTER && !ahead.step(() -> enter(extent, share)))) {
        return false;
      }
    }
    return true;
  }

  private boolean enter(Extent extent, Positions share) {
    try {
      if (extent.level() > 0) {
        return visit(reader.page(extent), share);
      }
      positionsReached += share.size();
      for (IndexEntry entry : reach(extent) ? reader.index(extent) : List.<IndexEntry>of()) {
        if (share.contains(entry.position()) && !visitEntry(entry)) {
          return false;
        }
      }
      return true;
    } catch (DamagedObjectException alreadyReported) {
      return visitDamage(extent.summary(), share, alreadyReported);
    }
  }
}
