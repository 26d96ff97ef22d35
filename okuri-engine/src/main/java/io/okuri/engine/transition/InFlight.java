package io.okuri.engine.transition;

import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The holds as one claim finds them: which it may take over, and how much the others have in
 * flight.
 */
final class InFlight {
  private final ManifestDraft draft;
  private final Set<Hold> takeable;
  private final Map<Long, Long> renewedByLane = new HashMap<>();

  /** A worker does not take over the claims that it is still working on. */
  InFlight(ManifestDraft draft, Optional<ClaimRequest.Claimant> worker) {
    this.draft = draft;
    List<Hold> exposed = draft.holds().exposed();
    Set<Hold> renewed = draft.liveAmong(exposed);
    worker.ifPresent(self -> exposed.stream().filter(self::holds).forEach(renewed::add));
    renewed.forEach(
        hold ->
            renewedByLane.merge(hold.lane(), draft.holds().positionsOf(hold).size(), Long::sum));
    takeable = new LinkedHashSet<>(draft.holds().oldestFirst(exposed));
    takeable.removeAll(renewed);
  }

  /** Oldest first. */
  Set<Hold> takeable() {
    return takeable;
  }

  /** How many of a lane's messages are under live claims. */
  long in(Lane lane) {
    return draft.holds().hiddenClaimsIn(lane.id()) + renewedByLane.getOrDefault(lane.id(), 0L);
  }

  long total() {
    return draft.lanes().stream().mapToLong(this::in).sum();
  }

  /** By lane, which messages are under live claims. */
  Map<Long, Positions> positions(Predicate<Lane> lanes) {
    Map<Long, List<Positions>> held = new TreeMap<>();
    draft
        .holds()
        .asMap()
        .forEach(
            (hold, positions) -> {
              if (hold.status() instanceof Hold.Claimed
                  && lanes.test(draft.lane(hold.lane()))
                  && !takeable.contains(hold)) {
                held.computeIfAbsent(hold.lane(), id -> new ArrayList<>()).add(positions);
              }
            });
    Map<Long, Positions> byLane = new TreeMap<>();
    held.forEach((id, sets) -> byLane.put(id, Positions.union(sets)));
    return byLane;
  }
}
