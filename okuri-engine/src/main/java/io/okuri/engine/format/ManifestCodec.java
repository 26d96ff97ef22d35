package io.okuri.engine.format;

import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.Rate;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.manifest.CommitHistory;
import io.okuri.engine.manifest.CommitRecord;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.manifest.ManifestSections;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.QuarantineEntry;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.Formats;
import io.okuri.engine.value.ObjectId;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Manifests. */
public final class ManifestCodec {

  /** Each is stored as its index here. */
  private static final List<QueueDefinition.Phase> PHASES =
      List.of(
          QueueDefinition.Phase.LIVE,
          QueueDefinition.Phase.DELETING,
          QueueDefinition.Phase.DELETED);

  private static final List<ObjectId.Kind> KINDS =
      List.of(ObjectId.Kind.SEGMENT, ObjectId.Kind.PAGE, ObjectId.Kind.KEYS, ObjectId.Kind.RECORDS);

  private ManifestCodec() {}

  public static Bytes encode(Manifest manifest) {
    ManifestState state = manifest.state();
    ByteWriter out = new ByteWriter(4096 + state.log().inlineBytes());
    write(out, manifest.history());
    write(out, state.definition());
    out.varint(state.epoch());
    out.varint(state.nextToken());
    int format = state.settings().format();
    out.list(state.lanes(), lane -> LaneCodec.write(out, lane, format));
    HoldCodec.write(out, state.holds(), format);
    DedupKeyCodec.write(out, state.keys());
    out.list(state.quarantine(), entry -> write(out, entry));
    if (format >= Formats.V2) {
      SectionCodec.write(out, state.sections());
    }
    return ObjectFrame.MANIFEST.wrap(format, out);
  }

  public static Manifest decode(String key, Bytes bytes) {
    ObjectFrame.Opened frame = ObjectFrame.MANIFEST.open(key, bytes);
    ByteReader in = frame.payload();
    CommitHistory history = history(in);
    ManifestState state =
        new ManifestState(
            definition(in, frame.version()),
            in.varint(),
            in.varint(),
            in.list(() -> LaneCodec.read(in, frame.version())),
            HoldCodec.read(in, frame.version()),
            DedupKeyCodec.read(in),
            in.list(() -> quarantined(in)),
            frame.version() >= Formats.V2 ? SectionCodec.read(key, in) : ManifestSections.NONE);
    in.requireEnd();
    in.require(!state.lanes().isEmpty() && state.log().kind() == Lane.Kind.LOG, "it has no log");
    return new Manifest(history, state);
  }

  private static void write(ByteWriter out, CommitHistory history) {
    out.i64(history.lineage());
    out.varint(history.ringSize());
    out.list(
        history.writers(),
        commit -> {
          out.i64(commit.writer());
          out.varint(commit.attempt());
          out.varint(commit.sequence());
          out.flag(commit.busy());
          out.text(commit.name());
        });
    out.varint(history.remembersFrom());
  }

  private static CommitHistory history(ByteReader in) {
    CommitHistory history =
        new CommitHistory(
            in.i64(),
            in.atMost(CommitHistory.MAX_RING_SIZE),
            in.list(
                () -> new CommitRecord(in.i64(), in.varint(), in.varint(), in.flag(), in.text())),
            in.varint());
    in.require(history.ringSize() > 0 && !history.writers().isEmpty(), "it has no history");
    return history;
  }

  private static void write(ByteWriter out, QueueDefinition definition) {
    out.varint(PHASES.indexOf(definition.phase()));
    out.varint(definition.incarnation());
    out.varint(definition.revision());
    out.flag(definition.spreading());
    write(out, definition.settings());
    if (Formats.hasV2(definition.settings())) {
      writeLaterSettings(out, definition.settings());
    }
  }

  private static QueueDefinition definition(ByteReader in, int format) {
    return new QueueDefinition(
        in.choice(PHASES), in.varint(), in.varint(), in.flag(), settings(in, format));
  }

  private static QueueSettings settings(ByteReader in, int format) {
    QueueSettings settings = settings(in).withFormat(format);
    return format >= Formats.V2 ? withLaterSettings(in, settings) : settings;
  }

  private static void writeLaterSettings(ByteWriter out, QueueSettings settings) {
    out.varint(settings.maxInFlight().orElse(0));
    out.varint(settings.maxInFlightPerTenant().orElse(0));
    out.text(settings.rate().map(Rate::toString).orElse(""));
    out.duration(settings.keep().orElse(Duration.ZERO));
    out.duration(settings.expireAfter().orElse(Duration.ZERO));
    out.flag(settings.dropExpired());
  }

  private static QueueSettings withLaterSettings(ByteReader in, QueueSettings settings) {
    int inFlight = in.atMost(Integer.MAX_VALUE);
    int perTenant = in.atMost(Integer.MAX_VALUE);
    String rate = in.text();
    Duration keep = in.duration();
    Duration expireAfter = in.duration();
    try {
      QueueOptions later = QueueOptions.none().withDropExpired(in.flag());
      later = inFlight == 0 ? later : later.withMaxInFlight(inFlight);
      later = perTenant == 0 ? later : later.withMaxInFlightPerTenant(perTenant);
      later = rate.isEmpty() ? later : later.withRate(Rate.parse(rate));
      later = keep.isZero() ? later : later.withKeep(keep);
      later = expireAfter.isZero() ? later : later.withExpireAfter(expireAfter);
      return later.applyTo(settings);
    } catch (IllegalArgumentException outOfRange) {
      throw in.damage("its settings are out of range");
    }
  }

  private static void write(ByteWriter out, QueueSettings settings) {
    out.flag(settings.fifo());
    out.varint(settings.shards() - 1);
    out.duration(settings.visibility());
    out.varint(settings.maxAttempts().orElse(0));
    out.text(settings.deadLetterQueue().value());
    out.duration(settings.dedupWindow());
    out.duration(settings.delay());
    out.texts(settings.tags());
    out.flag(settings.paused());
  }

  private static QueueSettings settings(ByteReader in) {
    return new QueueSettings(
        in.flag(),
        in.atMost(QueueSettings.MAX_SHARDS - 1) + 1,
        in.duration(),
        IntStream.of(in.atMost(Integer.MAX_VALUE)).filter(max -> max > 0).findAny(),
        in.queueName(),
        in.duration(),
        in.duration(),
        in.texts(),
        in.flag());
  }

  private static void write(ByteWriter out, QuarantineEntry entry) {
    out.varint(KINDS.indexOf(entry.object().kind()));
    ValueCodec.write(out, entry.object());
    out.varint(entry.messages());
  }

  private static QuarantineEntry quarantined(ByteReader in) {
    return new QuarantineEntry(ValueCodec.objectId(in, in.choice(KINDS)), in.varint());
  }
}
