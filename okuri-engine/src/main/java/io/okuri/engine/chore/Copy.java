package io.okuri.engine.chore;

import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Parcel;
import io.okuri.engine.transition.Relocation;
import java.util.Comparator;
import java.util.List;

/** A message that is being relocated, with the attempts and the window that it is to have. */
record Copy(Relocation.Source source, Parcel parcel) {
  static Chore.Work toRun(List<Copy> copies, List<Long> merging) {
    List<Copy> sorted =
        copies.stream()
            .sorted(Comparator.comparingLong(copy -> copy.parcel.traits().hidden().until()))
            .toList();
    List<Relocation.Source> sources = sorted.stream().map(Copy::source).toList();
    SegmentCodec.Encoded segment = SegmentCodec.encode(sorted.stream().map(Copy::parcel).toList());
    return new Chore.Work(
        ObjectId.Kind.SEGMENT,
        segment.bytes(),
        object -> new Relocation(sources, segment.summary(), segment.storedAs(object), merging));
  }
}
