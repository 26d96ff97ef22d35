package io.okuri.engine.format;

import io.okuri.QueueSettings;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Commit;
import io.okuri.engine.model.Definition;
import io.okuri.engine.model.History;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Manifest;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Quarantined;
import io.okuri.engine.model.ShardState;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Manifests. */
public final class ManifestCodec {

  /** Each is stored as its index here. */
  private static final List<Definition.Phase> PHASES =
      List.of(Definition.Phase.LIVE, Definition.Phase.DELETING, Definition.Phase.DELETED);

  private static final List<ObjectId.Kind> KINDS =
      List.of(ObjectId.Kind.SEGMENT, ObjectId.Kind.PAGE, ObjectId.Kind.KEYS);

  private ManifestCodec() {}

  public static Bytes encode(Manifest manifest) {
    ShardState state = manifest.state();
    Out out = new Out(4096 + state.log().inlineBytes());
    write(out, manifest.history());
    write(out, state.definition());
    out.varint(state.epoch());
    out.varint(state.nextToken());
    out.list(state.lanes(), lane -> write(out, lane));
    HoldCodec.write(out, state.holds());
    KeyRunCodec.write(out, state.keys());
    out.list(state.quarantine(), entry -> write(out, entry));
    return Frame.MANIFEST.wrap(out);
  }

  public static Manifest decode(String key, Bytes bytes) {
    In in = Frame.MANIFEST.unwrap(key, bytes);
    History history = history(in);
    ShardState state =
        new ShardState(
            definition(in),
            in.varint(),
            in.varint(),
            in.list(() -> lane(in)),
            HoldCodec.read(in),
            KeyRunCodec.read(in),
            in.list(() -> quarantined(in)));
    in.requireEnd();
    in.require(!state.lanes().isEmpty() && state.log().id() == Lane.LOG, "it has no log");
    return new Manifest(history, state);
  }

  private static void write(Out out, History history) {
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

  private static History history(In in) {
    History history =
        new History(
            in.i64(),
            in.atMost(History.MAX_RING_SIZE),
            in.list(() -> new Commit(in.i64(), in.varint(), in.varint(), in.flag(), in.text())),
            in.varint());
    in.require(history.ringSize() > 0 && !history.writers().isEmpty(), "it has no history");
    return history;
  }

  private static void write(Out out, Definition definition) {
    out.varint(PHASES.indexOf(definition.phase()));
    out.varint(definition.incarnation());
    out.varint(definition.revision());
    out.flag(definition.spreading());
    write(out, definition.settings());
  }

  private static Definition definition(In in) {
    return new Definition(in.choice(PHASES), in.varint(), in.varint(), in.flag(), settings(in));
  }

  private static void write(Out out, QueueSettings settings) {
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

  private static QueueSettings settings(In in) {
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

  private static void write(Out out, Lane lane) {
    out.varint(lane.id());
    out.varint(lane.end());
    Values.write(out, lane.fresh());
    Values.write(out, lane.asleep());
    out.varint(lane.successor().orElse(Lane.LOG));
    ExtentCodec.write(out, lane.extents());
  }

  private static Lane lane(In in) {
    return new Lane(
        in.varint(),
        in.varint(),
        Values.positions(in),
        Values.window(in),
        LongStream.of(in.varint()).filter(successor -> successor != Lane.LOG).findAny(),
        ExtentCodec.read(in));
  }

  private static void write(Out out, Quarantined entry) {
    out.varint(KINDS.indexOf(entry.object().kind()));
    Values.write(out, entry.object());
    out.varint(entry.messages());
  }

  private static Quarantined quarantined(In in) {
    return new Quarantined(Values.objectId(in, in.choice(KINDS)), in.varint());
  }
}
