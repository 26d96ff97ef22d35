package io.okuri.engine.read;

import io.okuri.engine.model.Lane;
import io.okuri.engine.model.ManifestState;
import io.okuri.engine.model.Positions;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Goes through a shard's positions a stretch at a time, lane by lane.
 *
 * <p>Each stretch is taken from the newest known manifest. A message keeps its position, so a
 * cursor misses none that stayed where it was throughout, however the manifest changes on the way.
 */
public final class ShardCursor {
  private long lane;
  private long position;

  /**
   * The next stretch. Asking does not move the cursor on, so a query may ask on every rerun.
   *
   * @param wanted the positions of a lane that are of interest
   * @param limit the first part of those that remain, to take in one step
   */
  public Optional<ExtentWalk> next(
      ManifestState state,
      LoadedObjectReader reader,
      Function<Lane, Positions> wanted,
      BiFunction<Lane, Positions, Positions> limit,
      int maxPieces) {
    for (Lane candidate : state.lanes()) {
      if (candidate.id() >= lane) {
        Positions left = wanted.apply(candidate).from(candidate.id() == lane ? position : 0);
        if (!left.isEmpty()) {
          return Optional.of(
              ExtentWalk.over(candidate, limit.apply(candidate, left), maxPieces, reader));
        }
      }
    }
    return Optional.empty();
  }

  public void pass(ExtentWalk walk) {
    lane = walk.lane();
    position = walk.end();
  }
}
