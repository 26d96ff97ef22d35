package io.okuri.engine.chore;

import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.transition.Library;
import java.util.List;
import java.util.Optional;

/**
 * Rewrites segments in which nearly everything is settled. A few stragglers, or a blocked FIFO
 * group, would otherwise pin every segment that they touch, and make each claim look through it.
 */
final class Compacting implements Chore {
  /** A segment is sparse if it is at least this many times the size of what is left in it. */
  private static final int SPARSE = 4;

  @Override
  public boolean isNeeded(Scene scene) {
    return oldestSparse(scene).isPresent();
  }

  @Override
  public Work plan(Scene scene, Library library) {
    Stretch sparse = oldestSparse(scene).orElseThrow();
    Positions unsettled = scene.state().unsettled(sparse.lane());
    int count = 0;
    long bytes = 0;
    while (count < Math.min(sparse.extents().size(), tolerated(scene))
        && bytes < scene.limits().readBytes()) {
      bytes += sparse.extents().get(count++).bytesOf(unsettled, scene.limits().batchBytes());
    }
    return new Stretch(sparse.lane(), sparse.extents().subList(0, count))
        .rewrite(scene.state(), library);
  }

  /** Segments are often sparse for a moment, on their way to being settled. */
  private static int tolerated(Scene scene) {
    return Math.max(2, scene.limits().pageExtents() / 2);
  }

  private static Optional<Stretch> oldestSparse(Scene scene) {
    for (Lane lane : scene.state().lanes()) {
      if (lane.extents().size() >= tolerated(scene)) {
        Positions unsettled = scene.state().unsettled(lane);
        List<Stretch> stretches = Stretch.in(lane, e -> isSparse(scene, lane, e, unsettled));
        if (stretches.stream().mapToInt(s -> s.extents().size()).sum() >= tolerated(scene)) {
          return Optional.of(stretches.get(0));
        }
      }
    }
    return Optional.empty();
  }

  private static boolean isSparse(Scene scene, Lane lane, Extent extent, Positions unsettled) {
    Positions left = extent.share(unsettled);
    return extent.content() instanceof Extent.Segment segment
        && left.size() * extent.summary().largest() * SPARSE <= segment.size() - segment.indexSize()
        && scene.readable(lane.id(), left).equals(left);
  }
}
