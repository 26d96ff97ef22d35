package io.okuri.engine.maintenance;

import static java.util.Objects.requireNonNull;

import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.transition.MaintenanceTransitions;
import io.okuri.engine.transition.Transition;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Neighbouring segments of a lane. Extents never overlap, so only such can become one. */
record AdjacentExtents(Lane lane, List<Extent> extents) {
  /** The longest stretches of a lane in which every extent is of some kind. */
  static List<AdjacentExtents> in(Lane lane, Predicate<Extent> kind) {
    List<AdjacentExtents> stretches = new ArrayList<>();
    List<Extent> all = lane.extents();
    int first = 0;
    for (int end = 0; end <= all.size(); end++) {
      if (end == all.size() || !kind.test(all.get(end))) {
        if (first < end) {
          stretches.add(new AdjacentExtents(lane, all.subList(first, end)));
        }
        first = end + 1;
      }
    }
    return stretches;
  }

  /**
   * Copies the unsettled messages of some stretches to one segment, in which they keep their
   * positions.
   */
  static MaintenanceTask.Work rewrite(
      List<AdjacentExtents> stretches, ManifestState state, LoadedObjectReader reader) {
    Map<Long, Positions> unsettled = state.unsettledByLane();
    List<Copy> copies = new ArrayList<>();
    LoadedObjectReader.forEach(
        stretches,
        stretch ->
            copies.add(stretch.copy(requireNonNull(unsettled.get(stretch.lane.id())), reader)));
    List<EncodedRecord> all = copies.stream().flatMap(copy -> copy.records().stream()).toList();
    SegmentCodec.Encoded segment =
        SegmentCodec.encode(all, copies.stream().map(Copy::positions).toList());
    return new MaintenanceTask.Work(
        ObjectId.Kind.SEGMENT,
        segment.bytes(),
        object -> {
          Extent.Segment content =
              copies.size() > 1 ? segment.storedAs(object).asShared() : segment.storedAs(object);
          List<Transition<Boolean>> steps = new ArrayList<>();
          int entry = 0;
          for (Copy copy : copies) {
            int end = entry + copy.records().size();
            steps.add(
                copy.replace(
                    Positions.range(0, all.size()).minus(Positions.range(entry, end)), content));
            entry = end;
          }
          return MaintenanceTransitions.any(steps);
        });
  }

  private Copy copy(Positions unsettled, LoadedObjectReader reader) {
    Positions positions =
        unsettled.within(extents.get(0).first(), extents.get(extents.size() - 1).end());
    return new Copy(
        this,
        positions,
        MaintenanceTask.DamageFound.clear(RecordReadResult.of(lane, positions, reader)).stream()
            .map(RecordReadResult.Found::encoded)
            .toList());
  }

  private record Copy(AdjacentExtents of, Positions positions, List<EncodedRecord> records) {
    Transition<Boolean> replace(Positions omitted, Extent.Segment content) {
      return MaintenanceTransitions.compact(
          of.lane().id(),
          of.extents(),
          new Extent(
              positions.first(),
              positions.end(),
              omitted,
              ExtentSummary.ofRecords(records),
              content));
    }
  }
}
