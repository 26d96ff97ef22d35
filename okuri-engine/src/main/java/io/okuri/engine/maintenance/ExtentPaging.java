package io.okuri.engine.maintenance;

import io.okuri.engine.format.ByteWriter;
import io.okuri.engine.format.ExtentCodec;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.transition.MaintenanceTransitions;
import io.okuri.engine.transition.Transition;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.ObjectId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Moves the middle of a long list of extents out to a page. Pages are extents too, so the list
 * stays short however long the backlog is. A claim unfolds a page when it gets there. Keyed lanes
 * grow side by side, so their pages share one upload.
 */
final class ExtentPaging implements MaintenanceTask {
  /** A lane with fewer objects than this does not join in another's fold. */
  private static final int LEAST_SHARED = 12;

  @Override
  public boolean isNeeded(Input input) {
    return excess(input) >= 0;
  }

  @Override
  public Work plan(Input input, LoadedObjectReader reader) {
    Lane longest =
        Collections.max(input.state().lanes(), Comparator.comparingInt(Lane::objectCount));
    int worthFolding = Math.min(longest.objectCount(), LEAST_SHARED);
    List<Lane> lanes =
        input.state().hasKeyedLanes()
            ? input.state().lanes().stream()
                .filter(lane -> lane.objectCount() >= worthFolding)
                .toList()
            : List.of(longest);
    // Only one node's fold wins in each round of turns, so it must take all that a round adds.
    int usual = input.limits().pageExtents();
    int wanted = Math.min(usual + excess(input), 6 * usual);
    ByteWriter upload = new ByteWriter(4096);
    List<Function<ObjectId, Transition<Boolean>>> folds = new ArrayList<>();
    for (Lane lane : lanes) {
      List<Extent> extents =
          shallowestStretch(lane.extents(), Math.min(wanted, (lane.objectCount() + 1) / 2));
      Bytes page = ExtentCodec.encodePage(extents);
      OptionalInt offset =
          lanes.size() > 1 ? OptionalInt.of(upload.bytes().length()) : OptionalInt.empty();
      upload.raw(page.buffer());
      folds.add(
          object ->
              MaintenanceTransitions.fold(
                  lane.id(), extents, ExtentCodec.describePage(object, offset, page, extents)));
    }
    return new Work(
        ObjectId.Kind.PAGE,
        upload.bytes(),
        object ->
            MaintenanceTransitions.any(folds.stream().map(fold -> fold.apply(object)).toList()));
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
    return Lane.objectCountOf(lanes) - input.limits().foldObjects(lanes);
  }
}
