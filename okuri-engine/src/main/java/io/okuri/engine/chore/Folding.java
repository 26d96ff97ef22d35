package io.okuri.engine.chore;

import io.okuri.engine.format.ExtentCodec;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Upkeep;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Moves the middle of a long list of extents out to a page. Pages are extents too, so the list
 * stays short however long the backlog is. A claim unfolds a page when it gets there.
 */
final class Folding implements Chore {
  @Override
  public boolean isNeeded(Scene scene) {
    List<Lane> lanes = scene.state().lanes();
    int objects = lanes.stream().mapToInt(Lane::objectCount).sum();
    return objects >= scene.limits().foldObjects(lanes.size());
  }

  @Override
  public Work plan(Scene scene, Library library) {
    Lane lane = Collections.max(scene.state().lanes(), Comparator.comparingInt(Lane::objectCount));
    int length = Math.min(scene.limits().pageExtents(), (lane.objectCount() + 1) / 2);
    List<Extent> extents = shallowestStretch(lane.extents(), length);
    Bytes page = ExtentCodec.encodePage(extents);
    return new Work(
        ObjectId.Kind.PAGE,
        page,
        object -> Upkeep.fold(lane.id(), extents, ExtentCodec.describePage(object, page, extents)));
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
}
