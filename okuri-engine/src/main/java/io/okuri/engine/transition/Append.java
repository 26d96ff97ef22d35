package io.okuri.engine.transition;

import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Summary;
import java.util.List;

/** Adds batches of sends to the log, in order, stopping at the first that cannot go in. */
public record Append(long incarnation, List<Batch> batches) implements Transition<Append.Result> {
  /** Folding keeps a lane to a few pages' worth of extents. This many means that it has stalled. */
  private static final int MAX_PAGES_OF_EXTENTS = 16;

  /** A segment of {@code count} messages, inline or already uploaded. */
  public record Batch(long count, Summary summary, Extent.Content content) {}

  /**
   * How far the append got.
   *
   * @param accepted how many batches, from the first, are in the queue
   * @param nextNeedsUpload whether the next was refused as it stands: it is inline and the manifest
   *     has no room, or its upload's epoch has passed
   */
  public record Result(int accepted, boolean nextNeedsUpload) {}

  @Override
  public Result apply(Draft draft) {
    draft.definition().requireLive(incarnation);
    long objects = draft.lane(Lane.LOG).objectCount();
    if (objects > (long) MAX_PAGES_OF_EXTENTS * draft.limits().pageExtents()) {
      throw new NoRoom();
    }
    int accepted = 0;
    for (Batch batch : batches) {
      Lane log = draft.lane(Lane.LOG);
      Extent extent =
          new Extent(log.end(), log.end() + batch.count(), batch.summary(), batch.content());
      boolean admitted =
          extent
              .object()
              .map(draft::admits)
              .orElseGet(
                  () -> log.inlineBytes() + extent.inlineBytes() <= draft.limits().inlineBytes());
      if (!admitted) {
        return new Result(accepted, true);
      }
      draft.put(log.append(extent));
      accepted++;
    }
    return new Result(accepted, false);
  }
}
