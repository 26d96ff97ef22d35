package io.okuri.engine.chore;

import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Limits;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Loss;
import io.okuri.engine.transition.Reading;
import io.okuri.engine.transition.Transition;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One kind of rearrangement. */
public interface Chore {
  /**
   * What a chore is planned from.
   *
   * @param damaged by lane, the positions that this node cannot read
   * @param passing whether the node has just come or is about to go, and should do only what cannot
   *     wait
   * @param afterBulkSend whether the node is closing, having uploaded sends of its own
   */
  record Scene(
      ShardState state,
      Limits limits,
      Instant now,
      Map<Long, Positions> damaged,
      boolean passing,
      boolean afterBulkSend) {
    Positions readable(long lane, Positions positions) {
      return positions.minus(damaged.getOrDefault(lane, Positions.NONE));
    }
  }

  /** An object to upload, and the transition that adds it or says that it came too late. */
  record Work(ObjectId.Kind kind, Bytes bytes, Function<ObjectId, Transition<Boolean>> adding) {}

  /** Stops a plan that has met damage. The next one goes round it. */
  final class Obstacle extends RuntimeException {
    private final transient List<Loss> losses;

    private Obstacle(List<Loss> losses) {
      super(null, null, false, false);
      this.losses = losses;
    }

    static List<Reading.Found> clear(Reading reading) {
      requireNone(reading.losses());
      return reading.found();
    }

    static void requireNone(List<Loss> losses) {
      if (!losses.isEmpty()) {
        throw new Obstacle(losses);
      }
    }

    public List<Loss> losses() {
      return losses;
    }
  }

  static List<Chore> all() {
    return List.of(
        new Sealing(),
        new Compacting(),
        new Folding(),
        new Spilling(),
        new Relocating(),
        new Merging());
  }

  /** Asked after every commit, so it must be quick. */
  boolean isNeeded(Scene scene);

  /** Called only if it is needed. */
  Work plan(Scene scene, Library library);

  /** Whether calls may soon be waiting for it, so that its commit should not linger. */
  default boolean isUrgent() {
    return false;
  }
}
