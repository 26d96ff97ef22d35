package io.okuri.engine.read;

import io.okuri.engine.lane.Lane;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.value.Positions;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Goes through a shard's positions a stretch at a time, lane by lane.
 *
 * <p>Each stretch is taken from the newest known manifest. A message keeps its position unless it
 * is relocated, and then it gets one at the end of a lane. The cursor knows how far it is in each
 * lane, so it misses no message that was wanted throughout, however the manifest changes.
 */
public final class ShardCursor {
  /** The wanted positions of one lane that have not been passed. */
  public record Stretch(Lane lane, Positions positions) {}

  private final Map<Long, Long> passed = new TreeMap<>();

  /**
   * The first lane that has anything left. Asking passes only what is not wanted, so a query may
   * ask on every rerun.
   */
  public Optional<Stretch> next(ManifestState state, Function<Lane, Positions> wanted) {
    for (Lane lane : state.lanes()) {
      long from = passed.getOrDefault(lane.id(), 0L);
      Positions left = from < lane.end() ? wanted.apply(lane).from(from) : Positions.NONE;
      if (!left.isEmpty()) {
        return Optional.of(new Stretch(lane, left));
      }
      pass(lane.id(), lane.end());
    }
    return Optional.empty();
  }

  /**
   * As above, and finds the segments.
   *
   * @param limit the first part of the positions that remain, to take in one step
   */
  public Optional<ExtentWalk> next(
      ManifestState state,
      LoadedObjectReader reader,
      Function<Lane, Positions> wanted,
      BiFunction<Lane, Positions, Positions> limit,
      int maxPieces) {
    return next(state, wanted)
        .map(
            left ->
                ExtentWalk.over(
                    left.lane(), limit.apply(left.lane(), left.positions()), maxPieces, reader));
  }

  public void pass(ExtentWalk walk) {
    pass(walk.lane(), walk.end());
  }

  public void pass(long lane, long end) {
    passed.merge(lane, end, Math::max);
  }

  /** By lane, the position before which all has been passed. */
  public Map<Long, Long> passed() {
    return Collections.unmodifiableMap(passed);
  }
}
