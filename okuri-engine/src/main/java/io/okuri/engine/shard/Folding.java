package io.okuri.engine.shard;

import io.okuri.engine.format.ExtentCodec;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.transition.Upkeep;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Moves the middle of a long list of extents out to a page. Pages are extents too, so the list
 * stays short however long the backlog is. A claim unfolds a page when it gets there.
 */
final class Folding implements Housekeeper.Chore {
  /** A lane is folded when it lists this many pages' worth of objects. */
  private static final int LONGEST = 4;

  private final Shard shard;
  private final int pageExtents;

  Folding(Shard shard) {
    this.shard = shard;
    this.pageExtents = shard.node().limits().pageExtents();
  }

  @Override
  public boolean isNeeded(ShardState state) {
    return state.lanes().stream().anyMatch(this::isLong);
  }

  @Override
  public CompletableFuture<Optional<Housekeeper.Prepared>> prepare() {
    Lane lane =
        shard.ring().state().lanes().stream().filter(this::isLong).findFirst().orElseThrow();
    List<Extent> extents = shallowestStretch(lane.extents());
    Bytes page = ExtentCodec.encodePage(extents);
    return shard
        .shelf()
        .upload(ObjectId.Kind.PAGE, page, shard.node().deadline(Duration.ZERO))
        .thenApply(
            object -> {
              Extent folded = ExtentCodec.describePage(object, page, extents);
              return Optional.of(
                  new Housekeeper.Prepared(object, Upkeep.fold(lane.id(), extents, folded)));
            });
  }

  private boolean isLong(Lane lane) {
    return lane.objectCount() >= (long) LONGEST * pageExtents;
  }

  /**
   * The first stretch of a page's worth of objects whose deepest is least deep, which keeps the
   * tree shallow. The front is left out: it is about to be claimed.
   */
  private List<Extent> shallowestStretch(List<Extent> extents) {
    int[] objects =
        IntStream.range(0, extents.size()).filter(i -> extents.get(i).inlineBytes() == 0).toArray();
    return IntStream.rangeClosed(pageExtents, objects.length - pageExtents)
        .mapToObj(i -> extents.subList(objects[i], objects[i + pageExtents - 1] + 1))
        .min(Comparator.comparingInt(s -> s.stream().mapToInt(Extent::level).max().orElseThrow()))
        .orElseThrow();
  }
}
