package io.okuri.engine.maintenance;

import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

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
    return AdjacentExtents.rewrite(
        List.of(new AdjacentExtents(sparse.lane(), sparse.extents().subList(0, count))),
        input.state(),
        reader);
  }

  /** Segments are often sparse for a moment, on their way to being settled. */
  private static int tolerated(Input input) {
    return Math.max(2, input.limits().pageExtents() / 2);
  }

  private static Optional<AdjacentExtents> oldestSparse(Input input) {
    List<Lane> longLanes =
        input.state().lanes().stream()
            .filter(lane -> lane.extents().size() >= tolerated(input))
            .toList();
    if (longLanes.isEmpty()) {
      return Optional.empty();
    }
    Predicate<Extent> ownsItsObject = soleNames(input.state());
    for (Lane lane : longLanes) {
      Positions unsettled = input.state().unsettled(lane);
      List<AdjacentExtents> stretches =
          AdjacentExtents.in(
              lane, e -> ownsItsObject.test(e) && isSparse(input, lane, e, unsettled));
      if (stretches.stream().mapToInt(s -> s.extents().size()).sum() >= tolerated(input)) {
        return Optional.of(stretches.get(0));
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

  /**
   * To copy one lane's share would free nothing while another names the segment, or may in a page.
   */
  private static Predicate<Extent> soleNames(ManifestState state) {
    List<Extent> shares =
        state.lanes().stream()
            .flatMap(lane -> lane.extents().stream())
            .filter(Extent::isShared)
            .toList();
    long lanesWithPages =
        state.lanes().stream()
            .filter(lane -> lane.extents().stream().anyMatch(e -> e.level() > 0))
            .count();
    Map<Optional<ObjectId>, Long> names =
        shares.stream().collect(Collectors.groupingBy(Extent::object, Collectors.counting()));
    return extent ->
        !extent.isShared() || (lanesWithPages == 0 && names.getOrDefault(extent.object(), 0L) == 1);
  }
}
