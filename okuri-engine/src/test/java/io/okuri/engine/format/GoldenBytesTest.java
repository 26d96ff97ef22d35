package io.okuri.engine.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.DedupRun;
import io.okuri.engine.model.EncodedRecord;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.ExtentSummary;
import io.okuri.engine.model.IndexEntry;
import io.okuri.engine.model.Manifest;
import io.okuri.engine.model.ManifestInvariants;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.TimeWindow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Each object that release 0.1 stored, read and written again by this build, has the same bytes.
 */
class GoldenBytesTest {
  private static final Path BUCKET = Path.of("src/test/golden/1/bucket");

  @Test
  void manifests() throws IOException {
    assertRewritten(
        ".*/manifests/.*",
        (key, bytes) -> {
          Manifest manifest = ManifestCodec.decode(key, bytes);
          ManifestInvariants.check(manifest.state());
          return ManifestCodec.encode(manifest);
        });
  }

  @Test
  void leases() throws IOException {
    assertRewritten(".*\\.lease", (key, bytes) -> LeaseCodec.encode(LeaseCodec.decode(key, bytes)));
  }

  @Test
  void pages() throws IOException {
    assertRewritten(
        ".*\\.page",
        (key, bytes) ->
            ExtentCodec.encodePage(ExtentCodec.read(ObjectFrame.PAGE.unwrap(key, bytes))));
  }

  @Test
  void segmentsAndTheirRecords() throws IOException {
    assertRewritten(".*\\.segment", GoldenBytesTest::rewriteSegment);
  }

  @Test
  void runsOfKeys() throws IOException {
    Bytes jobs = Bytes.wrap(Files.readAllBytes(BUCKET.resolve("manifests/jobs/0.0")));
    DedupRun run = ManifestCodec.decode("jobs", jobs).state().keys().runs().get(0);

    assertRewritten(
        ".*\\.keys",
        (key, bytes) ->
            DedupKeyCodec.encode(DedupKeyCodec.RUNS.decodeAll(key, run, bytes)).bytes());
  }

  private static Bytes rewriteSegment(String key, Bytes bytes) {
    ExtentSummary unknown = new ExtentSummary(0, TimeWindow.NEVER, TimeWindow.NEVER, List.of());
    Extent whole =
        new Extent(0, Positions.LIMIT, Positions.NONE, unknown, new Extent.Inline(bytes));
    List<IndexEntry> index = SegmentCodec.decodeIndex(key, whole, bytes);
    List<EncodedRecord> records = new ArrayList<>();
    for (IndexEntry entry : index) {
      EncodedRecord stored =
          SegmentCodec.encoded(key, entry, bytes.slice(entry.offset(), entry.length()));
      records.add(
          new EncodedRecord(
              stored.metadata(), RecordCodec.encode(RecordCodec.decode(key, stored.record()))));
    }
    return SegmentCodec.encode(
            records, List.of(Positions.of(index.stream().mapToLong(IndexEntry::position))))
        .bytes();
  }

  private static void assertRewritten(String pattern, BiFunction<String, Bytes, Bytes> rewrite)
      throws IOException {
    List<Path> files;
    try (Stream<Path> all = Files.walk(BUCKET)) {
      files =
          all.filter(file -> Files.isRegularFile(file) && file.toUri().getPath().matches(pattern))
              .toList();
    }
    assertThat(files).isNotEmpty();
    for (Path file : files) {
      Bytes stored = Bytes.wrap(Files.readAllBytes(file));
      // The bucket has one object that was overwritten with three zeros, to be set aside.
      if (stored.length() > 3) {
        assertThat(rewrite.apply(file.toString(), stored)).as("%s", file).isEqualTo(stored);
      }
    }
  }
}
