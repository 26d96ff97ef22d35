package io.okuri.engine.transition;

import io.okuri.engine.model.Definition;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Limits;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.Quarantined;
import io.okuri.engine.model.ShardState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The next state of a shard, while the transitions of one commit are applied to it. */
public final class Draft {
  private final Library library;
  private final Limits limits;
  private final Instant now;

  private final Map<Long, Lane> lanes = new TreeMap<>();
  private final Holds holds;
  private final List<Quarantined> quarantine;
  private final List<ObjectId> dropped = new ArrayList<>();
  private Definition definition;
  private long epoch;
  private long nextToken;
  private int changes;

  /**
   * A finished draft.
   *
   * @param dropped the objects that may be deleted once {@code state} is committed
   */
  public record Outcome(ShardState state, List<ObjectId> dropped) {}

  public Draft(ShardState base, Library library, Limits limits, Instant now) {
    this.library = library;
    this.limits = limits;
    this.now = now;
    this.definition = base.definition();
    this.epoch = base.epoch();
    this.nextToken = base.nextToken();
    this.holds = new Holds(base.holds());
    this.quarantine = new ArrayList<>(base.quarantine());
    base.lanes().forEach(lane -> lanes.put(lane.id(), lane));
  }

  /** Grows with every change, and is zero while there is nothing to commit. */
  public int changes() {
    return changes + holds.changes();
  }

  /** Drops the extents in which everything is settled, and gives the result. */
  public Outcome finish() {
    ShardState untidy = state();
    for (Lane lane : untidy.lanes()) {
      Positions unsettled = untidy.unsettled(lane);
      List<Extent> kept = new ArrayList<>();
      for (Extent extent : lane.extents()) {
        if (extent.share(unsettled).isEmpty()) {
          extent.object().ifPresent(dropped::add);
        } else {
          kept.add(extent);
        }
      }
      lanes.put(lane.id(), lane.withExtents(kept));
    }
    dropped.removeIf(untidy::isQuarantined);
    return new Outcome(state(), List.copyOf(dropped));
  }

  ShardState state() {
    return new ShardState(definition, epoch, nextToken, lanes(), holds.asMap(), quarantine);
  }

  Library library() {
    return library;
  }

  Limits limits() {
    return limits;
  }

  Instant now() {
    return now;
  }

  Definition definition() {
    return definition;
  }

  void define(Definition next) {
    changes += next.equals(definition) ? 0 : 1;
    definition = next;
  }

  long epoch() {
    return epoch;
  }

  void advanceEpoch(int steps) {
    epoch += steps;
    changes++;
  }

  /** Whether an upload may be added. An older one may already have been swept. */
  boolean admits(ObjectId upload) {
    return upload.epoch() >= epoch - 1;
  }

  long newToken() {
    changes++;
    return nextToken++;
  }

  Holds holds() {
    return holds;
  }

  List<Lane> lanes() {
    return List.copyOf(lanes.values());
  }

  Optional<Lane> findLane(long id) {
    return Optional.ofNullable(lanes.get(id));
  }

  Lane lane(long id) {
    return findLane(id).orElseThrow();
  }

  void put(Lane lane) {
    lanes.put(lane.id(), lane);
    changes++;
  }

  /** Brings the extents of the page at {@code index} back into the manifest. */
  void unfold(long laneId, int index) {
    Lane lane = lane(laneId);
    Extent page = lane.extents().get(index);
    put(lane.splice(index, index + 1, library.page(page)));
    page.object().ifPresent(dropped::add);
  }

  /** Settles positions, whatever their standing, and counts those that were not settled yet. */
  long discard(long laneId, Positions positions) {
    Lane lane = lane(laneId);
    Positions fresh = lane.fresh().intersect(positions);
    if (!fresh.isEmpty()) {
      put(lane.withFresh(lane.fresh().minus(fresh)));
    }
    long count = fresh.size();
    for (Hold hold : holds.matching(hold -> hold.lane() == laneId)) {
      Positions held = holds.positionsOf(hold).intersect(positions);
      holds.remove(hold, held);
      count += held.size();
    }
    return count;
  }

  void quarantine(Quarantined entry) {
    quarantine.add(entry);
    changes++;
  }

  void clearQuarantine() {
    changes += quarantine.size();
    quarantine.clear();
  }
}
