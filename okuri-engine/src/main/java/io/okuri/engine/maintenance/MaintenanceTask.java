package io.okuri.engine.maintenance;

import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.read.UnreadableMessages;
import io.okuri.engine.transition.Transition;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One kind of rearrangement. */
public interface MaintenanceTask {
  /**
   * What a task is planned from.
   *
   * @param damaged by lane, the positions that this node cannot read
   * @param transientNode whether the node has just come or is about to go, and should do only what
   *     cannot wait
   * @param afterBulkSend whether the node is closing, having uploaded sends of its own
   */
  record Input(
      ManifestState state,
      SizeLimits limits,
      Instant now,
      Map<Long, Positions> damaged,
      boolean transientNode,
      boolean afterBulkSend) {
    Positions readable(long lane, Positions positions) {
      return positions.minus(damaged.getOrDefault(lane, Positions.NONE));
    }
  }

  /** An object to upload, and the transition that adds it or says that it came too late. */
  record Work(ObjectId.Kind kind, Bytes bytes, Function<ObjectId, Transition<Boolean>> adding) {}

  /** Stops a plan that has met damage. The next one goes round it. */
  final class DamageFound extends RuntimeException {
    private final transient List<UnreadableMessages> losses;

    private DamageFound(List<UnreadableMessages> losses) {
      super(null, null, false, false);
      this.losses = losses;
    }

    static List<RecordReadResult.Found> clear(RecordReadResult reading) {
      requireNone(reading.losses());
      return reading.found();
    }

    static void requireNone(List<UnreadableMessages> losses) {
      if (!losses.isEmpty()) {
        throw new DamageFound(losses);
      }
    }

    public List<UnreadableMessages> losses() {
      return losses;
    }
  }

  static List<MaintenanceTask> all() {
    return List.of(
        new InlineBatchSealing(),
        new SegmentCompaction(),
        new ExtentPaging(),
        new DedupKeySpill(),
        new RetryRelocation(),
        new DelayLaneMerge(),
        new DuePromotion(),
        new JobRecordSpill(),
        new JobRecordMerge());
  }

  /** Asked after every commit, so it must be quick. */
  boolean isNeeded(Input input);

  /** A closer look, for a task that has to read to be sure. */
  default boolean isReallyNeeded(Input input, LoadedObjectReader reader) {
    return isNeeded(input);
  }

  /** Called only if it is really needed. */
  Work plan(Input input, LoadedObjectReader reader);

  /** Whether calls may soon be waiting for it, so that its commit should not linger. */
  default boolean isUrgent() {
    return false;
  }
}
