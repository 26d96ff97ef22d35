package io.okuri.engine.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.QueueName;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.hold.WorkerLease;
import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.MessageRecord;
import io.okuri.engine.manifest.DedupEntry;
import io.okuri.engine.manifest.DedupRun;
import io.okuri.engine.manifest.DedupRunIndex;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import java.util.List;
import java.util.OptionalInt;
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
              ExtentCodec.describePage(
                  samples.object(ObjectId.Kind.PAGE), OptionalInt.empty(), bytes, extents);
          assertThat(ExtentCodec.decodePage(KEY, (Extent.Page) page.content(), bytes))
              .isEqualTo(extents);
        });
  }

  @Test
  void segmentsWithTheirPositions() {
    forSeeds(
        samples -> {
          List<EncodedRecord> encodedRecords = samples.encodedRecords();
          Positions positions = samples.scattered(encodedRecords.size());
          SegmentCodec.Encoded segment = SegmentCodec.encode(encodedRecords, List.of(positions));
          Extent extent =
              new Extent(
                  positions.first(),
                  positions.end(),
                  Positions.NONE,
                  segment.summary(),
                  segment.storedAs(samples.object(ObjectId.Kind.SEGMENT)));

          List<IndexEntry> slots =
              SegmentCodec.decodeIndex(KEY, extent, segment.bytes().slice(0, segment.indexSize()));

          assertThat(Positions.of(slots.stream().mapToLong(IndexEntry::position)))
              .isEqualTo(positions);
          assertThat(
                  slots.stream()
                      .map(
                          s ->
                              SegmentCodec.encoded(
                                  KEY, s, segment.bytes().slice(s.offset(), s.length()))))
              .isEqualTo(encodedRecords);
        });
  }

  @Test
  void runsOfKeysWholeAndThroughTheirIndex() {
    forSeeds(
        samples -> {
          List<DedupEntry> keys = samples.seenKeys();
          DedupKeyCodec.Encoded encoded = DedupKeyCodec.encode(keys);
          Bytes bytes = encoded.bytes();
          DedupRun run = encoded.storedAs(samples.object(ObjectId.Kind.KEYS));
          DedupRunIndex index =
              DedupKeyCodec.RUNS.decodeIndex(KEY, run, bytes.slice(0, run.indexSize()));

          assertThat(DedupKeyCodec.RUNS.decodeAll(KEY, run, bytes)).isEqualTo(keys);
          for (DedupEntry key :
              List.of(keys.get(0), keys.get(keys.size() / 2), keys.get(keys.size() - 1))) {
            assertThat(
                    index.blocksFor(key.key()).stream()
                        .flatMap(
                            b ->
                                DedupKeyCodec.RUNS
                                    .decodeBlock(KEY, b, bytes.slice(b.offset(), b.length()))
                                    .stream()))
                .contains(key);
          }
        });
  }

  @Test
  void runsOfJobRecordsWithEachIdInOneBlock() {
    forSeeds(
        samples -> {
          List<JobRecord> records = samples.jobRecords();
          JobRecordCodec.Encoded encoded = JobRecordCodec.encode(records, 512);
          Bytes bytes = encoded.bytes();
          JobRecordRun run = encoded.storedAs().apply(samples.object(ObjectId.Kind.RECORDS));

          assertThat(JobRecordCodec.RUNS.decodeAll(KEY, run, bytes))
              .containsExactlyInAnyOrderElementsOf(records);
          assertThat(records).allMatch(record -> run.ids().contains(record.key().id()));
          assertThat(
                  JobRecordCodec.RUNS
                      .decodeIndex(KEY, run, bytes.slice(0, run.indexSize()))
                      .stream()
                      .map(JobRecordRun.IndexedBlock::block)
                      .flatMap(
                          b ->
                              JobRecordCodec.RUNS
                                  .decodeBlock(KEY, b, bytes.slice(b.offset(), b.length()))
                                  .stream()
                                  .map(record -> record.key().id())
                                  .distinct()))
              .isSorted()
              .doesNotHaveDuplicates();
        });
  }

  @Test
  void leases() {
    forSeeds(
        samples -> {
          WorkerLease lease = samples.lease();
          assertThat(LeaseCodec.decode(KEY, LeaseCodec.encode(lease))).isEqualTo(lease);
        });
  }

  @Test
  void records() {
    forSeeds(
        samples -> {
          MessageRecord record = samples.record();
          assertThat(MessageCodec.decode(KEY, MessageCodec.encode(record))).isEqualTo(record);
        });
  }

  @Test
  void receipts() {
    ReceiptCodec codec = new ReceiptCodec(new QueueName("q"));
    forSeeds(
        samples -> {
          DecodedReceipt receipt = samples.decodedReceipt();
          assertThat(codec.decode(codec.encode(receipt))).isEqualTo(receipt);
        });
  }

  @Test
  void theNamesOfObjects() {
    ShardKeys keys = new ShardKeys(new QueueName("q"), 12);
    forSeeds(
        samples -> {
          for (ObjectId.Kind kind : ObjectId.Kind.values()) {
            ObjectId object = samples.object(kind);
            assertThat(keys.parse(keys.of(object))).contains(object);
            assertThat(new ShardKeys(keys.queue(), 1).parse(keys.of(object))).isEmpty();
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
