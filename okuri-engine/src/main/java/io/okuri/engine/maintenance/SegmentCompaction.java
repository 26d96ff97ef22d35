package io.okuri.engine.maintenance;

import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.read.LoadedObjectReader;
import java.util.List;
import java.util.Optional;

/**
 * Rewrites segments in which nearly everything is settled. A few stragglers, or a blocked FIFO
 * group, would otherwise pin every segment that they touch, and make each claim look through it.
 */
final class SegmentCompaction implements MaintenanceTask {
  /** A segment is sparse if it is at least this many times the size of what is left in it. */
  private static final int SPARSE = 4;

  @Override
  public boolean isNeeded(Input input) {
    return oldestSparse(input).isPresent();
  }

  @Override
  public Work plan(Input input, LoadedObjectReader reader) {
    AdjacentExtents sparse = oldestSparse(input).orElseThrow();
    Positions unsettled = input.state().unsettled(sparse.lane());
    int count = 0;
    long bytes = 0;
    while (count < Math.min(sparse.extents().size(), tolerated(input))
        && bytes < input.limits().readBytes()) {
      bytes += sparse.extents().get(count++).bytesOf(unsettled, input.limits().batchBytes());
    }
    return new AdjacentExtents(sparse.lane(), sparse.extents().subList(0, count))
        .rewrite(input.state(), reader);
  }

  /** Segments are often sparse for a moment, on their way to being settled. */
  private static int tolerated(Input input) {
    return Math.max(2, input.limits().pageExtents() / 2);
  }

  private static Optional<AdjacentExtents> oldestSparse(Input input) {
    for (Lane lane : input.state().lanes()) {
      if (lane.extents().size() >= tolerated(input)) {
        Positions unsettled = input.state().unsettled(lane);
        List<AdjacentExtents> stretches =
            AdjacentExtents.in(lane, e -> isSparse(input, lane, e, unsettled));
        if (stretches.stream().mapToInt(s -> s.extents().size()).sum() >= tolerated(input)) {
          return Optional.of(stretches.get(0));
        }
      }
    }
    return Optional.empty();
  }

  private static boolean isSparse(Input input, Lane lane, Extent extent, Positions unsettled) {
    Positions left = extent.share(unsettled);
    return extent.content() instanceof Extent.Segment segment
        && left.size() * extent.summary().largest() * SPARSE <= segment.size() - segment.indexSize()
        && input.readable(lane.id(), left).equals(left);
  }
}
