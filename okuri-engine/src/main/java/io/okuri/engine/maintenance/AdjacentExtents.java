package io.okuri.engine.maintenance;

import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.model.EncodedRecord;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.ManifestState;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Positions;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.transition.MaintenanceTransitions;
import java.util.ArrayList;
import java.util.List;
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

  /** Copies its unsettled messages to one segment, in which they keep their positions. */
  MaintenanceTask.Work rewrite(ManifestState state, LoadedObjectReader reader) {
    Positions positions =
        state.unsettled(lane).within(extents.get(0).first(), extents.get(extents.size() - 1).end());
    List<EncodedRecord> encodedRecords =
        MaintenanceTask.DamageFound.clear(RecordReadResult.of(lane, positions, reader)).stream()
            .map(RecordReadResult.Found::encoded)
            .toList();
    SegmentCodec.Encoded segment = SegmentCodec.encode(encodedRecords, positions);
    return new MaintenanceTask.Work(
        ObjectId.Kind.SEGMENT,
        segment.bytes(),
        object ->
            MaintenanceTransitions.compact(
                lane.id(),
                extents,
                new Extent(
                    positions.first(),
                    positions.end(),
                    Positions.NONE,
                    segment.summary(),
                    segment.storedAs(object))));
  }
}
