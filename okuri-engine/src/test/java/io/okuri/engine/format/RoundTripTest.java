package io.okuri.engine.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.QueueName;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.KeyIndex;
import io.okuri.engine.model.KeyRun;
import io.okuri.engine.model.Lease;
import io.okuri.engine.model.Letter;
import io.okuri.engine.model.Manifest;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Parcel;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.SeenKey;
import io.okuri.engine.model.Slot;
import io.okuri.engine.model.Ticket;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Whatever is written is read back the same. */
class RoundTripTest {
  private static final int SEEDS = 500;
  private static final String KEY = "some/key";

  @Test
  void manifests() {
    forSeeds(
        samples -> {
          Manifest manifest = samples.manifest();
          assertThat(ManifestCodec.decode(KEY, ManifestCodec.encode(manifest))).isEqualTo(manifest);
        });
  }

  @Test
  void pages() {
    forSeeds(
        samples -> {
          List<Extent> extents = samples.extents();
          Bytes bytes = ExtentCodec.encodePage(extents);
          Extent page =
              ExtentCodec.describePage(samples.object(ObjectId.Kind.PAGE), bytes, extents);
          assertThat(ExtentCodec.decodePage(KEY, (Extent.Page) page.content(), bytes))
              .isEqualTo(extents);
        });
  }

  @Test
  void segmentsWithTheirPositions() {
    forSeeds(
        samples -> {
          List<Parcel> parcels = samples.parcels();
          Positions positions = samples.scattered(parcels.size());
          SegmentCodec.Encoded segment = SegmentCodec.encode(parcels, positions);
          Extent extent =
              new Extent(
                  positions.first(),
                  positions.end(),
                  Positions.NONE,
                  segment.summary(),
                  segment.storedAs(samples.object(ObjectId.Kind.SEGMENT)));

          List<Slot> slots =
              SegmentCodec.decodeIndex(KEY, extent, segment.bytes().slice(0, segment.indexSize()));

          assertThat(Positions.of(slots.stream().mapToLong(Slot::position))).isEqualTo(positions);
          assertThat(
                  slots.stream()
                      .map(
                          s ->
                              SegmentCodec.parcel(
                                  KEY, s, segment.bytes().slice(s.offset(), s.length()))))
              .isEqualTo(parcels);
        });
  }

  @Test
  void runsOfKeysWholeAndThroughTheirIndex() {
    forSeeds(
        samples -> {
          List<SeenKey> keys = samples.seenKeys();
          KeyRunCodec.Encoded encoded = KeyRunCodec.encode(keys);
          Bytes bytes = encoded.bytes();
          KeyRun run = encoded.storedAs(samples.object(ObjectId.Kind.KEYS));
          KeyIndex index = KeyRunCodec.decodeIndex(KEY, run, bytes.slice(0, run.indexSize()));

          assertThat(KeyRunCodec.decodeAll(KEY, run, bytes)).isEqualTo(keys);
          for (SeenKey key :
              List.of(keys.get(0), keys.get(keys.size() / 2), keys.get(keys.size() - 1))) {
            assertThat(
                    index.blocksFor(key.key()).stream()
                        .flatMap(
                            b ->
                                KeyRunCodec.decodeBlock(KEY, b, bytes.slice(b.offset(), b.length()))
                                    .stream()))
                .contains(key);
          }
        });
  }

  @Test
  void leases() {
    forSeeds(
        samples -> {
          Lease lease = samples.lease();
          assertThat(LeaseCodec.decode(KEY, LeaseCodec.encode(lease))).isEqualTo(lease);
        });
  }

  @Test
  void records() {
    forSeeds(
        samples -> {
          Letter letter = samples.letter();
          assertThat(RecordCodec.decode(KEY, RecordCodec.encode(letter))).isEqualTo(letter);
        });
  }

  @Test
  void receipts() {
    ReceiptCodec codec = new ReceiptCodec(new QueueName("q"));
    forSeeds(
        samples -> {
          Ticket ticket = samples.ticket();
          assertThat(codec.decode(codec.encode(ticket))).isEqualTo(ticket);
        });
  }

  @Test
  void theNamesOfObjects() {
    Keys keys = new Keys(new QueueName("q"), 12);
    forSeeds(
        samples -> {
          for (ObjectId.Kind kind : ObjectId.Kind.values()) {
            ObjectId object = samples.object(kind);
            assertThat(keys.parse(keys.of(object))).contains(object);
            assertThat(new Keys(keys.queue(), 1).parse(keys.of(object))).isEmpty();
          }
        });
  }

  private static void forSeeds(Consumer<Samples> property) {
    for (int seed = 0; seed < SEEDS; seed++) {
      try {
        property.accept(new Samples(seed));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("with seed " + seed, e);
      }
    }
  }
}
