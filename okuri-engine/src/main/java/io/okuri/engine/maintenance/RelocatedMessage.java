package io.okuri.engine.maintenance;

import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.transition.Relocation;
import io.okuri.engine.value.ObjectId;
import java.util.Comparator;
import java.util.List;

/** A message that is being relocated, with the attempts and the window that it is to have. */
record RelocatedMessage(Relocation.Source source, EncodedRecord encoded) {
  static MaintenanceTask.Work toDelayLane(
      LaneKey key, List<RelocatedMessage> copies, List<Long> merging) {
    List<RelocatedMessage> sorted =
        copies.stream()
            .sorted(Comparator.comparingLong(copy -> copy.encoded.metadata().hidden().until()))
            .toList();
    List<Relocation.Source> sources = sorted.stream().map(RelocatedMessage::source).toList();
    SegmentCodec.Encoded segment =
        SegmentCodec.encode(sorted.stream().map(RelocatedMessage::encoded).toList());
    return new MaintenanceTask.Work(
        ObjectId.Kind.SEGMENT,
        segment.bytes(),
        object ->
            new Relocation(key, sources, segment.summary(), segment.storedAs(object), merging));
  }
}
