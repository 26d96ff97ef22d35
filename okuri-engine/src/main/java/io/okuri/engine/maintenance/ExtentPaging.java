package io.okuri.engine.maintenance;

import io.okuri.engine.format.ExtentCodec;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.transition.MaintenanceTransitions;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Moves the middle of a long list of extents out to a page. Pages are extents too, so the list
 * stays short however long the backlog is. A claim unfolds a page when it gets there.
 */
final class ExtentPaging implements MaintenanceTask {
  @Override
  public boolean isNeeded(Input input) {
    return excess(input) >= 0;
  }

  @Override
  public Work plan(Input input, LoadedObjectReader reader) {
    Lane lane = Collections.max(input.state().lanes(), Comparator.comparingInt(Lane::objectCount));
    // Only one node's fold wins in each round of turns, so it must take all that a round adds.
    int usual = input.limits().pageExtents();
    int wanted = Math.min(usual + excess(input), 6 * usual);
    int length = Math.min(wanted, (lane.objectCount() + 1) / 2);
    List<Extent> extents = shallowestStretch(lane.extents(), length);
    Bytes page = ExtentCodec.encodePage(extents);
    return new Work(
        ObjectId.Kind.PAGE,
        page,
        object ->
            MaintenanceTransitions.fold(
                lane.id(), extents, ExtentCodec.describePage(object, page, extents)));
  }

  /**
   * The first stretch of so many objects whose deepest is least deep, which keeps the tree shallow.
   * The front is left out: it is about to be claimed.
   */
  private static List<Extent> shallowestStretch(List<Extent> extents, int length) {
    int[] objects =
        IntStream.range(0, extents.size()).filter(i -> extents.get(i).inlineBytes() == 0).toArray();
    int front = objects.length >= 3 * length ? length : 1;
    return IntStream.rangeClosed(front, objects.length - length)
        .mapToObj(i -> extents.subList(objects[i], objects[i + length - 1] + 1))
        .min(Comparator.comparingInt(s -> s.stream().mapToInt(Extent::level).max().orElseThrow()))
        .orElseThrow();
  }

  private static int excess(Input input) {
    List<Lane> lanes = input.state().lanes();
    return lanes.stream().mapToInt(Lane::objectCount).sum()
        - input.limits().foldObjects(lanes.size());
  }
}
