package io.okuri.engine.transition;

import io.okuri.DamagedObjectException;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.Slot;
import io.okuri.engine.model.Summary;
import java.util.List;

/** Goes through a lane's index in order, reading only where a summary leaves something to ask. */
abstract class Scan {
  enum Step {
    ENTER,
    SKIP,
    STOP
  }

  private final Library library;
  private final ReadAhead ahead = new ReadAhead();

  Scan(Library library) {
    this.library = library;
  }

  /** Decides about a segment or page, of which {@code share} is wanted, from its summary. */
  abstract Step approach(Summary summary, Positions share);

  /** Hears that a segment is next, and says whether to go through its index. It may read. */
  boolean reach(Extent segment) {
    return true;
  }

  /** Sees a wanted message, and says whether to go on. */
  abstract boolean meet(Slot slot);

  /** Hears that an extent cannot be entered, and says whether to go on. */
  abstract boolean meetDamage(Summary summary, Positions share);

  final void run(Lane lane, Positions wanted) {
    visit(lane.extents(), wanted);
    ahead.finish();
  }

  private boolean visit(List<Extent> extents, Positions wanted) {
    for (Extent extent : Walk.overlapping(extents, wanted)) {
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
        return visit(library.page(extent), share);
      }
      for (Slot slot : reach(extent) ? library.index(extent) : List.<Slot>of()) {
        if (share.contains(slot.position()) && !meet(slot)) {
          return false;
        }
      }
      return true;
    } catch (DamagedObjectException reportedByTheLibrary) {
      return meetDamage(extent.summary(), share);
    }
  }
}
