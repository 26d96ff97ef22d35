package io.okuri.engine.maintenance;

import io.okuri.DamagedObjectException;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.read.ExtentWalk;
import io.okuri.engine.read.IndexScan;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.ReadBudget;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.transition.DueRelocation;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Copies tenants' overdue messages from the delay lanes, which they share, to lanes of their own.
 * So one tenant's flood of retries, or of messages for the same time, soon delays no other's.
 */
final class DuePromotion implements MaintenanceTask {
  /** Messages that have been due for this long are not about to be claimed where they are. */
  private static final Duration OVERDUE = Duration.ofSeconds(1);

  private static final int SEGMENTS_A_STEP = 32;

  @Override
  public boolean isNeeded(Input input) {
    return !candidates(input).isEmpty();
  }

  @Override
  public boolean isReallyNeeded(Input input, LoadedObjectReader reader) {
    return laneWithBacklog(input, reader).isPresent();
  }

  @Override
  public boolean isUrgent() {
    return true;
  }

  @Override
  public Work plan(Input input, LoadedObjectReader reader) {
    Lane lane = laneWithBacklog(input, reader).orElseThrow();
    // It leaves the very front, which claims are taking.
    Positions all = overdue(input, lane, reader);
    Positions some =
        new ReadBudget(input.limits())
            .affordable(
                lane,
                all.minus(all.take(input.limits().pageExtents() / 2))
                    .take(input.limits().batchMessages()));
    List<RecordReadResult.Found> copies =
        new ArrayList<>(
            DamageFound.clear(
                RecordReadResult.of(ExtentWalk.over(lane, some, SEGMENTS_A_STEP, reader), reader)));
    copies.sort(Comparator.comparingLong(copy -> copy.encoded().metadata().group()));
    Map<LaneKey, Positions> parts = new LinkedHashMap<>();
    for (int entry = 0; entry < copies.size(); entry++) {
      LaneKey key =
          new LaneKey(lane.key().priority(), copies.get(entry).encoded().metadata().group());
      parts.merge(key, Positions.of(entry), Positions::plus);
    }
    SegmentCodec.Encoded segment =
        SegmentCodec.encode(copies.stream().map(RecordReadResult.Found::encoded).toList());
    List<Long> sources = copies.stream().map(RecordReadResult.Found::position).toList();
    return new Work(
        ObjectId.Kind.SEGMENT,
        segment.bytes(),
        object ->
            new DueRelocation(
                lane.id(), sources, parts, segment.summary(), segment.storedAs(object)));
  }

  private static Optional<Lane> laneWithBacklog(Input input, LoadedObjectReader reader) {
    return candidates(input).stream()
        .filter(lane -> overdue(input, lane, reader).size() >= input.limits().pageExtents())
        .findFirst();
  }

  /** None while nobody consumes, when a move would only hide messages from a peek or a redrive. */
  private static List<Lane> candidates(Input input) {
    List<Lane> lanes =
        input.state().lanes().stream()
            .filter(
                lane ->
                    lane.isDelayLane()
                        && lane.key().isMixed()
                        && !lane.notDue().contains(input.now()))
            .filter(lane -> perhapsOverdue(input, lane).size() >= input.limits().pageExtents())
            .toList();
    return lanes.isEmpty()
            || input.transientNode()
            || input.state().holds().keySet().stream()
                .noneMatch(hold -> hold.status() instanceof Hold.Claimed)
        ? List.of()
        : lanes;
  }

  /** Those in extents whose first message is overdue. */
  private static Positions perhapsOverdue(Input input, Lane lane) {
    Positions.Builder found = new Positions.Builder();
    lane.extents().stream()
        .filter(extent -> isOverdue(extent.summary().allHidden(), input))
        .forEach(extent -> found.add(extent.share(lane.fresh())));
    return input.readable(lane.id(), found.build());
  }

  /** A delay lane is in order of due time, so these are at its front. */
  private static Positions overdue(Input input, Lane lane, LoadedObjectReader reader) {
    Positions.Builder overdue = new Positions.Builder();
    new IndexScan(reader) {
      @Override
      protected Step approach(ExtentSummary summary, Positions share) {
        if (!isOverdue(summary.anyHidden(), input)) {
          return Step.ENTER;
        }
        overdue.add(share);
        return Step.SKIP;
      }

      @Override
      protected boolean visitEntry(IndexEntry entry) {
        boolean late = isOverdue(entry.metadata().hidden(), input);
        if (late) {
          overdue.add(entry.position());
        }
        return late;
      }

      @Override
      protected boolean visitDamage(
          ExtentSummary summary, Positions share, DamagedObjectException cause) {
        return true;
      }
    }.run(lane, perhapsOverdue(input, lane));
    return overdue.build();
  }

  private static boolean isOverdue(TimeWindow hidden, Input input) {
    return hidden.until() <= input.now().minus(OVERDUE).toEpochMilli();
  }
}
