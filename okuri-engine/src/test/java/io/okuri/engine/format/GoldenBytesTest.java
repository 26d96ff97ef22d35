package io.okuri.engine.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.okuri.UnsupportedFormatException;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.manifest.DedupRun;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.manifest.ManifestInvariants;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each object that a release stored, read and written again by this build, has the same bytes. */
class GoldenBytesTest {
  private static final Path GOLDEN = Path.of("src/test/golden");
  private static final String MANIFESTS = ".*/manifests/.*";

  /** As in the limits that the buckets were made with. */
  private static final int RECORD_BLOCK_BYTES = 128;

  private static final int HIGHEST_TAG_TRIED = 1000;

  @Test
  void everySectionThatTheCodecKnowsIsInABucket() throws IOException {
    Set<Long> stored = new TreeSet<>();
    for (ManifestState state : states()) {
      ByteWriter out = new ByteWriter(256);
      SectionCodec.write(out, state.sections());
      ByteReader in = new ByteReader("sections", out.bytes());
      for (int left = in.count(); left > 0; left--) {
        stored.add(in.varint());
        in.optional(in::text);
        in.sized();
      }
    }

    assertThat(LongStream.rangeClosed(1, HIGHEST_TAG_TRIED).filter(GoldenBytesTest::isKnown))
        .as("the known tags. A new section needs a new golden bucket, beside the old ones")
        .containsExactlyElementsOf(stored);
  }

  @ParameterizedTest
  @EnumSource
  void everyKindOfObjectIsInABucket(ObjectFrame kind) throws IOException {
    assertThat(objects(".*/bucket/.*").values()).anyMatch(kind::begins);
  }

  @Test
  void manifests() throws IOException {
    assertRewritten(
        MANIFESTS,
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
  void theCoordinatorsRecord() throws IOException {
    assertRewritten(
        ".*/peers/coordinator",
        (key, bytes) -> CoordinatorCodec.encode(CoordinatorCodec.decode(bytes)));
  }

  @Test
  void pages() throws IOException {
    assertRewritten(".*\\.page", GoldenBytesTest::rewritePages);
  }

  @Test
  void segmentsAndTheirRecords() throws IOException {
    assertRewritten(".*\\.segment", GoldenBytesTest::rewriteSegment);
  }

  @Test
  void runsOfKeys() throws IOException {
    List<DedupRun> runs = states().stream().flatMap(state -> state.keys().runs().stream()).toList();

    assertRewritten(
        ".*\\.keys",
        (key, bytes) ->
            DedupKeyCodec.encode(
                    DedupKeyCodec.RUNS.decodeAll(key, storedAt(key, runs, DedupRun::object), bytes))
                .bytes());
  }

  @Test
  void runsOfJobRecords() throws IOException {
    List<JobRecordRun> runs =
        states().stream().flatMap(state -> state.jobs().records().runs().stream()).toList();

    assertRewritten(
        ".*\\.records",
        (key, bytes) ->
            JobRecordCodec.encode(
                    JobRecordCodec.RUNS.decodeAll(
                        key, storedAt(key, runs, JobRecordRun::object), bytes),
                    RECORD_BLOCK_BYTES)
                .bytes());
  }

  @Test
  void uploadsOfResults() throws IOException {
    assertRewritten(
        ".*\\.results",
        (key, bytes) -> {
          ByteReader in = new ByteReader(key, bytes);
          ObjectFrame.RESULTS.next(key, bytes, in).payload().requireEnd();
          return JobRecordCodec.encodeResults(List.of(in.rest()));
        });
  }

  /** The codec refuses a required section as too new only if it does not know the tag. */
  private static boolean isKnown(long tag) {
    ByteWriter out = new ByteWriter(16);
    out.varint(1);
    out.varint(tag);
    out.optional(Optional.of("7.4"), out::text);
    out.sized(Bytes.wrap(new byte[0]));
    Throwable refusal =
        catchThrowable(
            () -> SectionCodec.read("sections", new ByteReader("sections", out.bytes())));
    return !(refusal instanceof UnsupportedFormatException);
  }

  /** An object that lanes share has a page of each. */
  private static Bytes rewritePages(String key, Bytes bytes) {
    ByteWriter out = new ByteWriter(bytes.length());
    while (out.bytes().length() < bytes.length()) {
      Bytes rest = bytes.slice(out.bytes().length(), Integer.MAX_VALUE);
      ByteReader page = ObjectFrame.PAGE.next(key, rest, new ByteReader(key, rest)).payload();
      out.raw(ExtentCodec.encodePage(ExtentCodec.read(page)).buffer());
    }
    return out.bytes();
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
              stored.metadata(), MessageCodec.encode(MessageCodec.decode(key, stored.record()))));
    }
    return SegmentCodec.encode(
            records, List.of(Positions.of(index.stream().mapToLong(IndexEntry::position))))
        .bytes();
  }

  private static <T> T storedAt(String key, List<T> runs, Function<T, ObjectId> object) {
    return runs.stream()
        .filter(run -> key.contains(object.apply(run).id().toString().replace("-", "")))
        .findAny()
        .orElseThrow();
  }

  private static List<ManifestState> states() throws IOException {
    return objects(MANIFESTS).entrySet().stream()
        .map(stored -> ManifestCodec.decode(stored.getKey(), stored.getValue()).state())
        .toList();
  }

  private static void assertRewritten(String pattern, BiFunction<String, Bytes, Bytes> rewrite)
      throws IOException {
    assertThat(objects(pattern))
        .isNotEmpty()
        .allSatisfy(
            (key, stored) -> assertThat(rewrite.apply(key, stored)).as(key).isEqualTo(stored));
  }

  /** Leaves out those that were overwritten with three zeros, to be set aside. */
  private static Map<String, Bytes> objects(String pattern) throws IOException {
    Map<String, Bytes> objects = new TreeMap<>();
    try (Stream<Path> all = Files.walk(GOLDEN)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        String key = file.toString().replace(File.separatorChar, '/');
        if (key.matches(pattern) && Files.size(file) > 3) {
          objects.put(key, Bytes.wrap(Files.readAllBytes(file)));
        }
      }
    }
    return objects;
  }
}
