package io.okuri.engine.transition;

import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.value.Positions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Moves messages that have come due from a delay lane to their tenants' lanes, given a segment that
 * holds copies of them. One that has been claimed since it was copied is omitted.
 *
 * @param sources for each entry of the segment, its position in the delay lane
 * @param parts as in {@link Append.Batch}
 */
public record DueRelocation(
    long lane,
    List<Long> sources,
    Map<LaneKey, Positions> parts,
    ExtentSummary summary,
    Extent.Segment segment)
    implements Transition<Boolean> {
  @Override
  public Boolean apply(ManifestDraft draft) {
    Positions fresh = draft.findLane(lane).map(Lane::fresh).orElse(Positions.NONE);
    Positions moving =
        Positions.of(
            LongStream.range(0, sources.size())
                .filter(entry -> fresh.contains(sources.get((int) entry))));

    if (moving.isEmpty() || !draft.admits(segment.object()) || draft.listsEnoughObjects()) {
      return false;
    }
    Map<LaneKey, Positions> left = new LinkedHashMap<>(parts);
    left.replaceAll((key, entries) -> entries.intersect(moving));
    new LaneRouter(draft, sources.size(), summary, segment).addDue(left);
    draft.discard(lane, Positions.of(moving.stream().map(entry -> sources.get((int) entry))));
    return true;
  }
}
