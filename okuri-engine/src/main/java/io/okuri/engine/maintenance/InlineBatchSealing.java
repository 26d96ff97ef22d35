package io.okuri.engine.maintenance;

import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.read.LoadedObjectReader;
import java.util.Comparator;
import java.util.List;

/** Moves the small batches that ride inside the manifest out to one segment. */
final class InlineBatchSealing implements MaintenanceTask {
  @Override
  public boolean isNeeded(Input input) {
    int riding = Lane.inlineBytesOf(input.state().lanes());
    // A bulk send is about to lie unattended. Only what is in segments outlives a lost manifest.
    return riding >= (input.afterBulkSend() ? 1 : input.limits().sealBytes());
  }

  @Override
  public Work plan(Input input, LoadedObjectReader reader) {
    List<AdjacentExtents> stretches =
        input.state().lanes().stream()
            .flatMap(lane -> AdjacentExtents.in(lane, extent -> extent.inlineBytes() > 0).stream())
            .sorted(
                Comparator.comparingInt(
                    s -> -s.extents().stream().mapToInt(Extent::inlineBytes).sum()))
            .toList();
    // With keyed lanes the bytes are spread thin, and one upload has to take them all.
    return AdjacentExtents.rewrite(
        input.state().hasKeyedLanes() ? stretches : stretches.subList(0, 1), input.state(), reader);
  }
}
