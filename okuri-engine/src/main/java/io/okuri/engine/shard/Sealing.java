package io.okuri.engine.shard;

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
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Moves the small batches that ride inside the manifest out to one segment. */
final class Sealing implements Housekeeper.Chore {
  private record Sealed(Positions positions, SegmentCodec.Encoded segment) {}

  private final Shard shard;

  Sealing(Shard shard) {
    this.shard = shard;
  }

  @Override
  public boolean isNeeded(ShardState state) {
    return state.log().inlineBytes() >= shard.node().limits().sealBytes();
  }

  @Override
  public CompletableFuture<Optional<Housekeeper.Prepared>> prepare() {
    return shard.shelf().consult(Sealing::seal).thenCompose(this::upload);
  }

  private CompletableFuture<Optional<Housekeeper.Prepared>> upload(Sealed sealed) {
    SegmentCodec.Encoded segment = sealed.segment();
    return shard
        .shelf()
        .upload(ObjectId.Kind.SEGMENT, segment.bytes(), shard.node().deadline(Duration.ZERO))
        .thenApply(
            object -> {
              Positions positions = sealed.positions();
              Extent extent =
                  new Extent(
                      positions.first(),
                      positions.end(),
                      segment.summary(),
                      segment.storedAs(object));
              return Optional.of(new Housekeeper.Prepared(object, Upkeep.seal(extent)));
            });
  }

  private static Sealed seal(ShardState state, Library library) {
    Lane log = state.log();
    Positions positions = state.unsettled(log).intersect(largestInlineStretch(log));
    Reading reading = Reading.of(log, positions, library);
    if (!reading.losses().isEmpty()) {
      throw reading.losses().get(0).cause();
    }
    List<Parcel> parcels = reading.found().stream().map(Reading.Found::parcel).toList();
    return new Sealed(positions, SegmentCodec.encode(parcels, positions));
  }

  /** Extents never overlap, so only inline ones with no other between them can become one. */
  private static Positions largestInlineStretch(Lane log) {
    Positions best = Positions.NONE;
    int bestBytes = 0;
    long first = 0;
    int bytes = 0;
    for (Extent extent : log.extents()) {
      first = bytes == 0 ? extent.first() : first;
      bytes = extent.inlineBytes() == 0 ? 0 : bytes + extent.inlineBytes();
      if (bytes > bestBytes) {
        best = Positions.range(first, extent.end());
        bestBytes = bytes;
      }
    }
    return best;
  }
}
