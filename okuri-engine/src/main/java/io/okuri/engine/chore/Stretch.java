package io.okuri.engine.chore;

import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Parcel;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Reading;
import io.okuri.engine.transition.Upkeep;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Neighbouring segments of a lane. Extents never overlap, so only such can become one. */
record Stretch(Lane lane, List<Extent> extents) {
  /** The longest stretches of a lane in which every extent is of some kind. */
  static List<Stretch> in(Lane lane, Predicate<Extent> kind) {
    List<Stretch> stretches = new ArrayList<>();
    List<Extent> all = lane.extents();
    int first = 0;
    for (int end = 0; end <= all.size(); end++) {
      if (end == all.size() || !kind.test(all.get(end))) {
        if (first < end) {
          stretches.add(new Stretch(lane, all.subList(first, end)));
        }
        first = end + 1;
      }
    }
    return stretches;
  }

  /** Copies its unsettled messages to one segment, in which they keep their positions. */
  Chore.Work rewrite(ShardState state, Library library) {
    Positions positions =
        state.unsettled(lane).within(extents.get(0).first(), extents.get(extents.size() - 1).end());
    List<Parcel> parcels =
        Chore.Obstacle.clear(Reading.of(lane, positions, library)).stream()
            .map(Reading.Found::parcel)
            .toList();
    SegmentCodec.Encoded segment = SegmentCodec.encode(parcels, positions);
    return new Chore.Work(
        ObjectId.Kind.SEGMENT,
        segment.bytes(),
        object ->
            Upkeep.compact(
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
