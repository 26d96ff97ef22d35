package io.okuri.engine.shard;

import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Walk;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Goes through a shard's positions a stretch at a time, lane by lane.
 *
 * <p>Each stretch is taken from the newest known manifest. A message keeps its position, so a tour
 * misses none that stayed where it was throughout, however the manifest changes on the way.
 */
final class Tour {
  private long lane;
  private long position;

  /**
   * The next stretch. Asking does not move the tour on, so a query may ask on every rerun.
   *
   * @param wanted the positions of a lane that are of interest
   * @param limit the first part of those that remain, to take in one step
   */
  Optional<Walk> next(
      ShardState state,
      Library library,
      Function<Lane, Positions> wanted,
      BiFunction<Lane, Positions, Positions> limit,
      int maxPieces) {
    for (Lane candidate : state.lanes()) {
      if (candidate.id() >= lane) {
        Positions left = wanted.apply(candidate).from(candidate.id() == lane ? position : 0);
        if (!left.isEmpty()) {
          return Optional.of(
              Walk.over(candidate, limit.apply(candidate, left), maxPieces, library));
        }
      }
    }
    return Optional.empty();
  }

  void pass(Walk walk) {
    lane = walk.lane();
    position = walk.end();
  }
}
