package io.okuri.engine.format;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;

import io.okuri.DeadLetter;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.Rate;
import io.okuri.engine.hold.CancelMarks;
import io.okuri.engine.hold.ClaimedPosition;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.hold.HoldOwner;
import io.okuri.engine.hold.LaneRotation;
import io.okuri.engine.hold.Progress;
import io.okuri.engine.hold.RateWindow;
import io.okuri.engine.hold.RetryErrors;
import io.okuri.engine.hold.WorkerLease;
import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.jobstate.JobRecords;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.jobstate.JobSections;
import io.okuri.engine.jobstate.ScheduleCursor;
import io.okuri.engine.jobstate.ScheduleRule;
import io.okuri.engine.jobstate.StoredSchedule;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentExpiry;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.JobDetails;
import io.okuri.engine.lane.KeyDigest;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.lane.MessageRecord;
import io.okuri.engine.manifest.CommitHistory;
import io.okuri.engine.manifest.CommitRecord;
import io.okuri.engine.manifest.CoordinatorRecord;
import io.okuri.engine.manifest.DedupEntry;
import io.okuri.engine.manifest.DedupRun;
import io.okuri.engine.manifest.DedupTable;
import io.okuri.engine.manifest.ForwardRecord;
import io.okuri.engine.manifest.ForwardTable;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.manifest.ManifestSections;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.QuarantineEntry;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.manifest.Totals;
import io.okuri.engine.transition.Append;
import io.okuri.engine.transition.ApplyOnce;
import io.okuri.engine.transition.ClaimGrant;
import io.okuri.engine.transition.ClaimRequest;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.IdRange;
import io.okuri.engine.value.JobIds;
import io.okuri.engine.value.JobKey;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import io.okuri.engine.wire.AppendOperation;
import io.okuri.engine.wire.Forward;
import io.okuri.engine.wire.Operation;
import io.okuri.engine.wire.PeerMessage;
import io.okuri.engine.wire.SettleOperation;
import io.okuri.engine.wire.ShardNews;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Valid values of every stored kind, drawn from a seed, with a liking for the edges of each range.
 */
final class Samples {
  private final SplittableRandom random;

  Samples(long seed) {
    this.random = new SplittableRandom(seed);
  }

  Manifest manifest() {
    int format = oneOf(1, 2);
    List<Lane> lanes = new ArrayList<>(List.of(lane(Lane.LOG_ID, format)));
    lanes.addAll(some(0, 2, () -> lane(1 + number(), format)));
    Map<Hold, Positions> holds = new LinkedHashMap<>();
    some(0, 4, this::hold)
        .forEach(hold -> holds.put(hold, positions().plus(Positions.of(number()))));
    List<CommitRecord> writers =
        some(1, 3, () -> new CommitRecord(random.nextLong(), number(), number(), flip(), text()));
    return new Manifest(
        new CommitHistory(
            random.nextLong(), 1 + random.nextInt(CommitHistory.MAX_RING_SIZE), writers, number()),
        new ManifestState(
            new QueueDefinition(
                oneOf(QueueDefinition.Phase.values()),
                number(),
                number(),
                flip(),
                format == 1
                    ? settings().withFormat(1)
                    : limits().applyTo(settings().withFormat(2))),
            number(),
            number(),
            lanes,
            holds,
            new DedupTable(some(0, 2, this::seenKey), some(0, 2, this::keyRun)),
            some(
                0,
                1,
                () ->
                    new QuarantineEntry(
                        object(
                            oneOf(ObjectId.Kind.SEGMENT, ObjectId.Kind.PAGE, ObjectId.Kind.KEYS)),
                        number())),
            format == 1 ? ManifestSections.NONE : sections()));
  }

  private ManifestSections sections() {
    TreeMap<Long, Bytes> carried = new TreeMap<>();
    some(0, 2, this::bytes).forEach(payload -> carried.put(1000 + number(), payload));
    return new ManifestSections(
        flip() ? Totals.ZERO : new Totals(number(), number(), number(), number()),
        flip()
            ? ForwardTable.NONE
            : new ForwardTable(
                some(
                    0,
                    3,
                    () ->
                        new ForwardRecord(
                            random.nextLong(), number(), number(), window(), "node", bytes())),
                number()),
        new LaneRotation(
            some(0, 3, this::laneKey), some(5, 5, () -> oneOf(0, LaneRotation.RATIO)), oneOf(0, 3)),
        new RateWindow(
            some(0, 2, () -> new RateWindow.Entry(instant().toEpochMilli(), count())),
            some(0, 2, () -> new RateWindow.Lag(random.nextLong(), number()))),
        window(),
        flip() ? JobSections.NONE : jobs(),
        carried);
  }

  private JobSections jobs() {
    return new JobSections(
        new JobRecords(some(0, 3, this::jobRecord), some(0, 2, this::recordRun), positions()),
        marks(),
        new RetryErrors(some(0, 2, () -> new RetryErrors.Entry(number(), positions(), text()))),
        some(0, 2, this::schedule));
  }

  /** Sometimes more than one block of them. */
  List<JobRecord> jobRecords() {
    return some(1, random.nextInt(10) == 0 ? 300 : 5, this::jobRecord);
  }

  private JobRecord jobRecord() {
    return new JobRecord(
        new JobKey(oneOf(uuid(), uuid(), new UUID(1, 1)), number()),
        oneOf(JobRecord.Outcome.values()),
        count(),
        maybe(this::instant),
        instant(),
        maybe(this::text),
        maybe(this::queue),
        maybe(this::result));
  }

  private JobResult result() {
    return flip()
        ? new JobResult.Inline(bytes())
        : new JobResult.Uploaded(object(ObjectId.Kind.RESULTS), size(), size(), random.nextInt());
  }

  private JobRecordRun recordRun() {
    return new JobRecordRun(
        object(ObjectId.Kind.RECORDS),
        size(),
        size(),
        size(),
        random.nextInt(),
        ids(),
        instant(),
        instant(),
        maybe(this::number));
  }

  private StoredSchedule schedule() {
    return new StoredSchedule(
        text(),
        new ScheduleRule(text(), text(), upTo(ofDays(9)), flip(), flip()),
        new StoredSchedule.Template(bytes(), maybe(() -> upTo(ofDays(9)))),
        flip(),
        new ScheduleCursor(instant(), instant(), some(0, 3, this::instant)),
        maybe(() -> new StoredSchedule.Run(uuid(), instant(), number(), number())));
  }

  private CancelMarks marks() {
    return new CancelMarks(Map.of(number(), positions()));
  }

  private IdRange ids() {
    return flip() ? IdRange.ANY : IdRange.of(random.longs(2, 0, JobIds.TIME_LIMIT));
  }

  List<Extent> extents() {
    List<Extent> extents = new ArrayList<>();
    long end = number();
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      long first = end + random.nextInt(3);
      end = first + 1 + random.nextInt(1000);
      ExtentSummary summary =
          new ExtentSummary(
              size(),
              window(),
              window(),
              some(0, 3, random::nextLong),
              ids(),
              flip() ? ExtentExpiry.NONE : new ExtentExpiry(instant().toEpochMilli(), window()));
      extents.add(new Extent(first, end, positions(), summary, content()));
    }
    return extents;
  }

  List<EncodedRecord> encodedRecords() {
    return some(
        1,
        8,
        () ->
            new EncodedRecord(
                new DeliveryMetadata(count(), window(), group(), details()),
                MessageCodec.encode(record())));
  }

  private JobDetails details() {
    return new JobDetails(
        maybe(() -> new JobKey(uuid(), number())),
        oneOf(ExtentExpiry.NEVER, instant().toEpochMilli()),
        maybe(this::text));
  }

  /** As many as {@code count}, with gaps between some. */
  Positions scattered(int count) {
    return Positions.of(
        LongStream.iterate(number(), last -> last + oneOf(1, 1, 2, 5000)).limit(count));
  }

  /** In order of digest, and sometimes more than one block of them. */
  List<DedupEntry> seenKeys() {
    return some(1, random.nextInt(10) == 0 ? 600 : 5, this::seenKey).stream()
        .sorted(Comparator.comparing(DedupEntry::key))
        .toList();
  }

  CoordinatorRecord coordinator() {
    return new CoordinatorRecord(
        number(), text(), text(), random.nextInt(65_536), text(), uuid(), flip());
  }

  PeerMessage peerMessage() {
    ShardNews news = new ShardNews(number(), number(), number(), marks());
    ClaimGrant grant =
        new ClaimGrant(
            hold(),
            Positions.of(number()),
            upTo(Duration.ofHours(1)),
            flip() ? OptionalLong.of(number()) : OptionalLong.empty(),
            flip());
    PeerMessage commit =
        new PeerMessage.Commit(
            number(),
            queue(),
            count(),
            random.nextLong(),
            upTo(Duration.ofHours(1)),
            new Forward(
                new ApplyOnce.Id(1, random.nextLong(), number(), 1, "node"),
                some(0, 3, this::operation)));
    return oneOf(
        new PeerMessage.Hello(count(), uuid()),
        new PeerMessage.Declined(number(), flip(), text()),
        new PeerMessage.Challenge(uuid(), instant()),
        new PeerMessage.Proved(),
        new PeerMessage.Welcome(),
        new PeerMessage.Resigned(),
        new PeerMessage.Ping(instant()),
        new PeerMessage.Pong(instant(), instant()),
        commit,
        commit,
        commit,
        commit,
        new PeerMessage.Committed(number(), news, maybe(this::bytes)),
        new PeerMessage.Receive(
            number(),
            queue(),
            number(),
            List.of(random.nextLong()),
            upTo(Duration.ofHours(1)),
            claimRequest()),
        new PeerMessage.Amend(number(), claimRequest()),
        new PeerMessage.Cancel(number()),
        new PeerMessage.Granted(
            number(), count(), news, List.of(grant), size(), some(0, 1, this::bytes)),
        new PeerMessage.Empty(number()));
  }

  Operation<?> operation() {
    if (flip()) {
      Duration time = upTo(Duration.ofDays(1));
      return new SettleOperation(
          new Settle(
              1,
              some(0, 4, () -> new DecodedReceipt(0, 0, number(), number())),
              oneOf(
                  new Settle.Ack(),
                  new Settle.Ack(Map.of(new ClaimedPosition(number(), number()), result()), flip()),
                  new Settle.Nack(time, text()),
                  new Settle.DeadLetterNow(text()),
                  new Settle.Release(time),
                  new Settle.Extend(time))));
    }
    List<EncodedRecord> records = encodedRecords();
    SegmentCodec.Encoded segment = SegmentCodec.encode(records);
    return new AppendOperation(
        new Append(
            1,
            some(
                0,
                2,
                () ->
                    new Append.Batch(
                        records.size(),
                        segment.summary(),
                        flip() ? segment.inline() : segment.storedAs(object(ObjectId.Kind.SEGMENT)),
                        flip(),
                        some(
                            0,
                            1,
                            () ->
                                new Append.Keyed(
                                    0, uuid(), new Append.Key(seenKey().key(), flip()))),
                        Map.of(laneKey(), Positions.range(0, records.size()))))));
  }

  private ClaimRequest claimRequest() {
    return new ClaimRequest(
        1 + random.nextInt(100),
        1 + random.nextInt(100),
        size(),
        maybe(() -> upTo(Duration.ofHours(1))),
        flip(),
        maybe(() -> new ClaimRequest.Claimant(uuid(), positions(), number())),
        List.of(
            new ClaimRequest.Receiver(random.nextLong(), number(), Map.of(number(), positions()))));
  }

  WorkerLease lease() {
    return flip()
        ? new WorkerLease(oneOf(1, 2), number(), window(), positions())
        : new WorkerLease(
            2,
            number(),
            window(),
            positions(),
            Map.of(new ClaimedPosition(number(), number()), new Progress(oneOf(0, 100), text())));
  }

  MessageRecord record() {
    return new MessageRecord(
        uuid(),
        instant(),
        texts(),
        maybe(this::text),
        maybe(this::text),
        oneOf(1, 3, 5),
        number(),
        maybe(() -> new DeadLetter(queue(), count(), text())),
        bytes());
  }

  DecodedReceipt decodedReceipt() {
    return new DecodedReceipt(count(), random.nextLong(), number(), number());
  }

  ObjectId object(ObjectId.Kind kind) {
    return new ObjectId(kind, number(), uuid());
  }

  /** Sparse sets are stored as ranges, and dense ones as bitmaps. */
  Positions positions() {
    long base = number();
    int spread = oneOf(10, 300, 1 << 30);
    return Positions.of(random.longs(oneOf(0, 1, 5, 80), base, base + spread));
  }

  private LaneKey laneKey() {
    return new LaneKey(oneOf(1, 3, 5), group());
  }

  private QueueOptions limits() {
    return oneOf(
        QueueOptions.none(),
        QueueOptions.none().withMaxInFlight(size()).withRate(Rate.perHour(size())),
        QueueOptions.none().withMaxInFlightPerTenant(size()),
        QueueOptions.none()
            .withKeep(ofDays(7))
            .withExpireAfter(ofMillis(size()))
            .withDropExpired(flip()));
  }

  private Lane lane(long id, int format) {
    boolean plain = format == 1 || id == Lane.LOG_ID;
    return new Lane(
        id,
        plain ? Lane.empty(id).kind() : oneOf(Lane.Kind.DELAY, Lane.Kind.KEYED),
        plain ? LaneKey.DEFAULT : laneKey(),
        !plain && flip(),
        number(),
        positions(),
        window(),
        flip() ? OptionalLong.of(1 + number()) : OptionalLong.empty(),
        flip() ? extents() : List.of());
  }

  private Extent.Content content() {
    return oneOf(
        new Extent.Inline(bytes()),
        new Extent.Segment(object(ObjectId.Kind.SEGMENT), size(), size(), random.nextInt(), flip()),
        new Extent.Page(
            object(ObjectId.Kind.PAGE),
            size(),
            random.nextInt(),
            1 + random.nextInt(9),
            flip() ? OptionalInt.of(size()) : OptionalInt.empty()));
  }

  private Hold hold() {
    HoldOwner holder = new HoldOwner(random.nextLong(), maybe(() -> object(ObjectId.Kind.LEASE)));
    Hold.Status status =
        oneOf(
            new Hold.Waiting(number()),
            new Hold.Claimed(number(), holder, instant()),
            new Hold.Leaving(number(), holder, queue(), maybe(this::text)));
    return new Hold(number(), count(), group(), window(), status);
  }

  private QueueSettings settings() {
    return new QueueSettings(
        flip(),
        1 + random.nextInt(QueueSettings.MAX_SHARDS),
        upTo(QueueSettings.MAX_VISIBILITY),
        flip() ? OptionalInt.of(size()) : OptionalInt.empty(),
        queue(),
        upTo(ofDays(1)),
        upTo(QueueSettings.MAX_DELAY),
        texts(),
        flip());
  }

  private DedupEntry seenKey() {
    // Some digests share a prefix, as one pair in a large run does.
    return new DedupEntry(
        new KeyDigest(flip() ? random.nextLong() : random.nextInt(9), random.nextLong()),
        uuid(),
        number(),
        window());
  }

  private DedupRun keyRun() {
    return new DedupRun(
        object(ObjectId.Kind.KEYS), size(), size(), size(), random.nextInt(), window());
  }

  private TimeWindow window() {
    return oneOf(
        TimeWindow.NEVER,
        TimeWindow.ALWAYS,
        TimeWindow.before(instant()),
        TimeWindow.lasting(upTo(ofDays(99)), instant()));
  }

  private Instant instant() {
    return Instant.ofEpochMilli(random.nextLong() >> oneOf(9, 22, 60));
  }

  private Duration upTo(Duration most) {
    return ofMillis(oneOf(0L, most.toMillis(), random.nextLong(most.toMillis())));
  }

  private long number() {
    return random.nextLong() >>> oneOf(5, 32, 49, 57, 63);
  }

  private int count() {
    return oneOf(0, 1, 128, Integer.MAX_VALUE);
  }

  private int size() {
    return oneOf(1, 127, 128, ExtentCodec.MAX_OBJECT_SIZE);
  }

  private long group() {
    return flip() ? DeliveryMetadata.NO_GROUP : random.nextLong();
  }

  private QueueName queue() {
    return new QueueName(oneOf("q", "orders-dlq", "x".repeat(QueueName.MAX_LENGTH)));
  }

  private String text() {
    return String.join("", some(0, 3, () -> oneOf("a", "\0", "é", "送り", "📦", " ")));
  }

  private Map<String, String> texts() {
    Map<String, String> texts = new TreeMap<>();
    some(0, 2, this::text).forEach(name -> texts.put(name, text()));
    return texts;
  }

  private Bytes bytes() {
    byte[] bytes = new byte[oneOf(0, 1, 20, 200)];
    random.nextBytes(bytes);
    return Bytes.wrap(bytes);
  }

  private UUID uuid() {
    return new UUID(random.nextLong(), random.nextLong());
  }

  private boolean flip() {
    return random.nextBoolean();
  }

  private <T> Optional<T> maybe(Supplier<T> value) {
    return flip() ? Optional.of(value.get()) : Optional.empty();
  }

  private <T> List<T> some(int least, int most, Supplier<T> item) {
    return Stream.generate(item).limit(random.nextInt(least, most + 1)).toList();
  }

  @SafeVarargs
  private <T> T oneOf(T... values) {
    return values[random.nextInt(values.length)];
  }
}
