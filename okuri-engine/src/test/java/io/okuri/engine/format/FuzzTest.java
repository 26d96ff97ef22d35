package io.okuri.engine.format;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.okuri.DamagedObjectException;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.Receipt;
import io.okuri.UnsupportedFormatException;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.KeyDigest;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.manifest.DedupEntry;
import io.okuri.engine.manifest.DedupRun;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.manifest.ManifestInvariants;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.SettingsRules;
import io.okuri.engine.transition.LifecycleTransitions;
import io.okuri.engine.transition.ManifestDraft;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.IdRange;
import io.okuri.engine.value.IndexedRun;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import io.okuri.engine.wire.PeerCodec;
import io.okuri.engine.wire.PeerMessage;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Any bytes give a value or an error that names the key, for memory in proportion to their length.
 * Checksums would stop nearly every mutation at the door, so most are given a right one. A value
 * must be one that can be written again. {@code -Dfuzz.cases=N} tries more.
 */
@Timeout(value = 30, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FuzzTest {
  private static final int CASES = Integer.getInteger("fuzz.cases", 5000);
  private static final int CASES_A_SAMPLE = 25;
  private static final String KEY = "some/key";
  private static final ObjectId OBJECT = new Samples(0).object(ObjectId.Kind.SEGMENT);

  /** One byte of a bitmap can be four ranges, and an exception has its stack trace. */
  private static final int BYTES_A_BYTE = 1024;

  private static final int OVERHEAD = 256 << 10;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  @Test
  void manifests() {
    fuzzFramed(
        ObjectFrame.MANIFEST,
        s -> ManifestCodec.encode(s.manifest()),
        b -> ManifestCodec.decode(KEY, b),
        ManifestCodec::encode);
  }

  @Test
  void pages() {
    fuzzFramed(
        ObjectFrame.PAGE,
        s -> ExtentCodec.encodePage(s.extents()),
        b ->
            ExtentCodec.decodePage(
                KEY,
                new Extent.Page(
                    OBJECT, b.length(), ObjectFrame.checksumOf(b), 1, OptionalInt.empty()),
                b),
        ExtentCodec::encodePage);
  }

  @Test
  void leases() {
    fuzzFramed(
        ObjectFrame.LEASE,
        s -> LeaseCodec.encode(s.lease()),
        b -> LeaseCodec.decode(KEY, b),
        LeaseCodec::encode);
  }

  @Test
  void coordinatorRecords() {
    fuzzFramed(
        ObjectFrame.COORDINATOR,
        s -> CoordinatorCodec.encode(s.coordinator()),
        b -> underOurKey(() -> CoordinatorCodec.decode(b)),
        CoordinatorCodec::encode);
  }

  @Test
  void peerFrames() {
    Function<Bytes, PeerMessage> decode = b -> underOurKey(() -> PeerCodec.decode(b.copy()));
    Function<PeerMessage, Bytes> encode = message -> Bytes.wrap(PeerCodec.encode(message));
    for (int seed = 0; seed < 500; seed++) {
      PeerMessage message = new Samples(seed).peerMessage();
      assertThat(decode.apply(encode.apply(message))).isEqualTo(message);
    }
    fuzz(
        s -> encode.apply(s.peerMessage()),
        Mutator::mutate,
        decode,
        rewritable(decode, encode).andThen(FuzzTest::requireHarmless));
  }

  /** A forward that is accepted shares a commit with other nodes', and must not spoil it. */
  private static void requireHarmless(PeerMessage message) {
    if (message instanceof PeerMessage.Commit commit
        && commit.forward().id().incarnation() == 1
        && commit.forward().id().knownToken() <= 1) {
      ManifestDraft draft =
          new ManifestDraft(ManifestState.INITIAL, null, SizeLimits.STANDARD, Instant.EPOCH, 1);
      LifecycleTransitions.create(
              SettingsRules.of(new QueueName("q"), QueueOptions.none().withFormat(2)))
          .apply(draft);
      commit.forward().apply(draft);
      Manifest manifest = new Manifest(new Samples(0).manifest().history(), draft.finish().state());
      ManifestInvariants.check(manifest.state());
      assertThat(ManifestCodec.decode(KEY, ManifestCodec.encode(manifest))).isEqualTo(manifest);
    }
  }

  private static <T> T underOurKey(Supplier<T> decode) {
    try {
      return decode.get();
    } catch (DamagedObjectException e) {
      throw new DamagedObjectException(KEY, e.problem());
    }
  }

  @Test
  void records() {
    fuzz(
        s -> MessageCodec.encode(s.record()),
        Mutator::mutate,
        b -> MessageCodec.decode(KEY, b),
        rewritable(b -> MessageCodec.decode(KEY, b), MessageCodec::encode));
  }

  @Test
  void segments() {
    ExtentSummary summary = new ExtentSummary(1, TimeWindow.NEVER, TimeWindow.NEVER, List.of());
    fuzz(
        s -> SegmentCodec.encode(s.encodedRecords()).bytes(),
        (mutator, bytes) -> reframed(ObjectFrame.SEGMENT, mutator, bytes),
        bytes -> {
          Extent extent = new Extent(5, 1000, Positions.of(1), summary, new Extent.Inline(bytes));
          List<IndexEntry> slots = SegmentCodec.decodeIndex(KEY, extent, bytes);
          slots.forEach(
              slot -> SegmentCodec.encoded(KEY, slot, bytes.slice(slot.offset(), slot.length())));
          return slots;
        },
        slots ->
            assertThat(slots.stream().map(IndexEntry::position))
                .isSorted()
                .doesNotHaveDuplicates()
                .allMatch(p -> p >= 5 && p < 1000));
  }

  @Test
  void theIndexOfARunOfKeys() {
    fuzz(
        samples -> {
          DedupKeyCodec.Encoded run = DedupKeyCodec.encode(samples.seenKeys());
          return run.bytes().slice(0, run.indexSize());
        },
        (mutator, bytes) -> reframed(ObjectFrame.KEYS, mutator, bytes),
        b ->
            DedupKeyCodec.RUNS.decodeIndex(
                KEY,
                new DedupRun(
                    OBJECT, 1, b.length(), b.length(), ObjectFrame.checksumOf(b), TimeWindow.NEVER),
                b),
        index ->
            assertThat(index.blocks())
                .containsAll(index.blocksFor(new KeyDigest(0, 0)))
                .allMatch(
                    block ->
                        block.offset() > 0 && block.offset() + block.length() > block.offset()));
  }

  @Test
  void aBlockOfARunOfKeys() {
    Function<Bytes, List<DedupEntry>> decode =
        b ->
            DedupKeyCodec.RUNS.decodeBlock(
                KEY, new IndexedRun.Block(0, b.length(), b.checksum()), b);
    Function<List<DedupEntry>, Bytes> encode =
        keys -> {
          DedupKeyCodec.Encoded run = DedupKeyCodec.encode(keys);
          return keys.isEmpty()
              ? Bytes.wrap(new byte[1])
              : run.bytes().slice(run.indexSize(), Integer.MAX_VALUE);
        };
    fuzz(
        s -> encode.apply(s.seenKeys().stream().limit(20).toList()),
        Mutator::mutate,
        decode,
        rewritable(decode, encode));
  }

  @Test
  void theIndexOfARunOfJobRecords() {
    fuzz(
        samples -> {
          JobRecordCodec.Encoded run = JobRecordCodec.encode(samples.jobRecords(), 512);
          return run.bytes().slice(0, run.storedAs().apply(OBJECT).indexSize());
        },
        (mutator, bytes) -> reframed(ObjectFrame.RECORDS, mutator, bytes),
        b ->
            JobRecordCodec.RUNS.decodeIndex(
                KEY,
                new JobRecordRun(
                    OBJECT,
                    1,
                    b.length(),
                    b.length(),
                    ObjectFrame.checksumOf(b),
                    IdRange.ANY,
                    Instant.EPOCH,
                    Instant.EPOCH,
                    Optional.empty()),
                b),
        blocks ->
            assertThat(blocks)
                .map(JobRecordRun.IndexedBlock::block)
                .allMatch(
                    block ->
                        block.offset() > 0 && block.offset() + block.length() > block.offset()));
  }

  @Test
  void receipts() {
    ReceiptCodec codec = new ReceiptCodec(new QueueName("q"));
    fuzz(
        s ->
            Bytes.wrap(
                Base64.getUrlDecoder()
                    .decode(codec.encode(s.decodedReceipt()).value().substring(1))),
        (mutator, bytes) -> {
          Bytes content = mutator.mutate(bytes.slice(0, bytes.length() - Integer.BYTES));
          return Bytes.wrap(
              ByteBuffer.allocate(content.length() + Integer.BYTES)
                  .put(content.buffer())
                  .putInt(content.checksum())
                  .array());
        },
        b ->
            codec.decode(
                new Receipt(
                    "r" + Base64.getUrlEncoder().withoutPadding().encodeToString(b.shared()))),
        receipt -> assertThat(codec.decode(codec.encode(receipt))).isEqualTo(receipt));
  }

  @Test
  void aGarbledReceiptNeverNamesAnotherDelivery() {
    ReceiptCodec codec = new ReceiptCodec(new QueueName("q"));
    DecodedReceipt receipt = new Samples(1).decodedReceipt();
    Bytes text = Bytes.wrap(codec.encode(receipt).value().getBytes(US_ASCII));
    fuzz(
        s -> text,
        Mutator::mutate,
        b -> codec.decode(new Receipt(new String(b.shared(), UTF_8))),
        read -> assertThat(read).isEqualTo(receipt));
  }

  @Test
  void aDamagedFrameIsNeverAValue() {
    Bytes manifest = ManifestCodec.encode(new Samples(1).manifest());
    Mutator mutator = new Mutator(1);
    Stream.generate(() -> mutator.mutate(manifest))
        .limit(CASES / 5)
        .filter(bytes -> !bytes.equals(manifest))
        .forEach(
            bytes ->
                assertThatThrownBy(() -> ManifestCodec.decode(KEY, bytes))
                    .isInstanceOf(DamagedObjectException.class)
                    .hasMessageContaining(KEY));
  }

  @Test
  void aBitmapThatReachesPastTheLastPositionIsDamage() {
    ByteWriter lease = new ByteWriter(32);
    lease.varint(1);
    ValueCodec.write(lease, TimeWindow.NEVER);
    lease.u8(1);
    lease.varint(Positions.LIMIT - 1);
    lease.sized(Bytes.wrap(new byte[] {(byte) 0x80}));
    lease.varint(0);

    assertThatThrownBy(() -> LeaseCodec.decode(KEY, ObjectFrame.LEASE.wrap(lease)))
        .hasMessageContaining("a position is out of range");
  }

  private static <T> void fuzzFramed(
      ObjectFrame frame,
      Function<Samples, Bytes> sample,
      Function<Bytes, T> decode,
      Function<T, Bytes> encode) {
    fuzz(
        sample,
        (mutator, bytes) -> reframed(frame, mutator, bytes),
        decode,
        rewritable(decode, encode));
  }

  private static <T> void fuzz(
      Function<Samples, Bytes> sample,
      BiFunction<Mutator, Bytes, Bytes> mutate,
      Function<Bytes, T> decode,
      Consumer<T> check) {
    Bytes valid = sample.apply(new Samples(0));
    int values = 0;
    for (int seed = 0; seed < CASES; seed++) {
      valid = seed % CASES_A_SAMPLE == 0 ? sample.apply(new Samples(seed)) : valid;
      Bytes input = mutate.apply(new Mutator(seed), valid);
      try {
        Optional<T> value = attempt(decode, input);
        value.ifPresent(check);
        values += value.isPresent() ? 1 : 0;
        // The first attempt has paid for whatever this path had to link.
        long before = THREADS.getCurrentThreadAllocatedBytes();
        assertThat(attempt(decode, input).isPresent()).isEqualTo(value.isPresent());
        assertThat(THREADS.getCurrentThreadAllocatedBytes() - before)
            .isLessThan(OVERHEAD + (long) BYTES_A_BYTE * input.length());
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "with seed %d: %s".formatted(seed, HexFormat.of().formatHex(input.shared())), e);
      }
    }
    assertThat(values).as("some inputs are accepted, and some refused").isBetween(1, CASES - 1);
  }

  private static <T> Optional<T> attempt(Function<Bytes, T> decode, Bytes input) {
    try {
      return Optional.of(decode.apply(input));
    } catch (DamagedObjectException e) {
      assertThat(e.key()).isEqualTo(KEY);
    } catch (UnsupportedFormatException e) {
      // Under a fresh checksum, mutated bytes can be a sound section that this release lacks.
      assertThat(e).hasMessageStartingWith(KEY + " uses a feature");
    } catch (IllegalArgumentException e) {
      assertThat(e).hasMessageStartingWith("bad receipt");
    }
    return Optional.empty();
  }

  private static <T> Consumer<T> rewritable(Function<Bytes, T> decode, Function<T, Bytes> encode) {
    return value -> assertThat(decode.apply(encode.apply(value))).isEqualTo(value);
  }

  /** Mutates what is in the first frame, and leaves what follows it. */
  private static Bytes reframed(ObjectFrame frame, Mutator mutator, Bytes bytes) {
    ByteReader whole = new ByteReader(KEY, bytes);
    ByteWriter payload = new ByteWriter(64);
    ObjectFrame.Opened opened = frame.next(KEY, bytes, whole);
    payload.raw(mutator.mutate(opened.payload().rest()).buffer());
    ByteWriter out = new ByteWriter(64);
    out.raw(frame.wrap(opened.version(), payload).buffer());
    out.raw(whole.rest().buffer());
    return out.bytes();
  }
}
