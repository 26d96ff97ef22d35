package io.okuri.engine.transition;

import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * Moves messages to a delay lane, given a segment that holds copies of them in order of due time.
 * Each is checked again: one that has been settled or claimed since it was copied is omitted.
 *
 * @param key of the delay lane
 * @param sources one for each entry of the segment
 * @param merging the delay lanes that this is a step in merging, if it is
 */
public record Relocation(
    LaneKey key,
    List<Source> sources,
    ExtentSummary summary,
    Extent.Segment segment,
    List<Long> merging)
    implements Transition<Boolean> {

  /** Where a copy came from: a fresh position, or one that waits under {@code hold}. */
  public record Source(long lane, Optional<Hold> hold, long position) {}

  @Override
  public Boolean apply(ManifestDraft draft) {
    Positions.Builder gone = new Positions.Builder();
    Map<Long, List<Long>> moving = new TreeMap<>();
    for (int entry = 0; entry < sources.size(); entry++) {
      Source source = sources.get(entry);
      if (standing(draft, source).contains(source.position())) {
        moving.computeIfAbsent(source.lane(), lane -> new ArrayList<>()).add(source.position());
      } else {
        gone.add(entry);
      }
    }
    if (moving.isEmpty() || !draft.admits(segment.object())) {
      return false;
    }
    Optional<Lane> target = merging.isEmpty() ? anyDelayLane(draft) : mergeTarget(draft);
    if (target.isEmpty()) {
      return false;
    }
    draft.put(target.get().append(sources.size(), gone.build(), summary, segment));
    moving.forEach(
        (lane, positions) ->
            draft.discard(lane, Positions.of(positions.stream().mapToLong(p -> p))));
    return true;
  }

  private static Positions standing(ManifestDraft draft, Source source) {
    return source.hold().isPresent()
        ? draft.holds().positionsOf(source.hold().get())
        : draft.findLane(source.lane()).map(Lane::fresh).orElse(Positions.NONE);
  }

  private Optional<Lane> anyDelayLane(ManifestDraft draft) {
    boolean room = draft.delayLanes(key).size() + 1 < 2 * draft.limits().lanes();
    return draft
        .delayLaneBefore(key, summary)
        .or(() -> room ? Optional.of(draft.newLane(Lane.Kind.DELAY, key)) : Optional.empty());
  }

  /**
   * The delay lane that the merge has been writing, or a new one if none of its delay lanes is
   * taken.
   */
  private Optional<Lane> mergeTarget(ManifestDraft draft) {
    List<Lane> delayLanes =
        merging.stream()
            .flatMap(id -> draft.findLane(id).stream())
            .filter(delayLane -> !delayLane.fresh().isEmpty())
            .toList();
    OptionalLong successor = delayLanes.get(0).successor();
    if (successor.isPresent()) {
      return draft
          .findLane(successor.getAsLong())
          .filter(
              target ->
                  delayLanes.stream()
                      .allMatch(delayLane -> delayLane.successor().equals(successor)));
    }
    if (!Lane.idleDelayLanes(draft.lanes()).containsAll(delayLanes)) {
      return Optional.empty();
    }
    Lane target = draft.newLane(Lane.Kind.DELAY, key);
    delayLanes.forEach(delayLane -> draft.put(delayLane.mergingInto(target.id())));
    return Optional.of(target);
  }
}
