package io.okuri.engine.manifest;

import io.okuri.OkuriException;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.value.Formats;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What must be true of every manifest, checked before one is written. A bad manifest cannot be
 * repaired without giving something up, so a bug must fail its call instead.
 */
public final class ManifestInvariants {
  private ManifestInvariants() {}

  public static void check(ManifestState state) {
    require(!state.lanes().isEmpty() && state.log().kind() == Lane.Kind.LOG, "the log comes first");
    require(
        Formats.hasV2(state.settings()) || state.sections().equals(ManifestSections.NONE),
        "format 1 has no sections");
    require(
        Formats.hasV2(state.settings())
            || !(state.hasKeyedLanes()
                || SettingsRules.beyondFormat1(state.settings()).isPresent()),
        "format 1 has no keys and no later settings");
    Set<LaneKey> keys = new HashSet<>();
    require(
        state.lanes().stream().allMatch(lane -> lane.isDelayLane() || keys.add(lane.key())),
        "a key has one lane, beside its delay lanes");
    Map<Long, List<Positions>> heldByLane = new HashMap<>();
    state
        .holds()
        .forEach(
            (hold, positions) -> {
              require(
                  !positions.isEmpty() && hold.attempts() >= 0, "a hold has messages and attempts");
              require(hold.status().token() < state.nextToken(), "tokens are below the next");
              heldByLane.computeIfAbsent(hold.lane(), lane -> new ArrayList<>()).add(positions);
            });
    long lastId = -1;
    for (Lane lane : state.lanes()) {
      require(
          lastId < lane.id() && lane.id() < state.nextToken(),
          "lanes are in order, with ids below the next token");
      lastId = lane.id();
      check(lane, heldByLane.getOrDefault(lane.id(), List.of()));
      heldByLane.remove(lane.id());
    }
    require(heldByLane.isEmpty(), "each hold's lane exists");
  }

  private static void check(Lane lane, List<Positions> holds) {
    Positions unsettled = Positions.union(holds).plus(lane.fresh());
    require(
        unsettled.size() == lane.fresh().size() + holds.stream().mapToLong(Positions::size).sum(),
        "fresh and held positions are disjoint");
    Positions.Builder covered = new Positions.Builder();
    long end = 0;
    for (Extent extent : lane.extents()) {
      require(
          end <= extent.first() && extent.first() < extent.end() && extent.end() <= lane.end(),
          "extents are in order, within their lane");
      end = extent.end();
      covered.add(extent.first(), extent.end());
    }
    require(unsettled.minus(covered.build()).isEmpty(), "extents cover every unsettled position");
  }

  private static void require(boolean holds, String invariant) {
    if (!holds) {
      throw new OkuriException(
          "a bug in okuri would have written a manifest that breaks the rule that "
              + invariant
              + ". Nothing was written",
          new IllegalStateException(invariant));
    }
  }
}
