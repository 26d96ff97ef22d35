package io.okuri.engine.format;

import io.okuri.QueueSettings;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Commit;
import io.okuri.engine.model.Definition;
import io.okuri.engine.model.History;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Manifest;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.Quarantined;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.model.Traits;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Manifests. */
public final class ManifestCodec {
  private static final int WAITING = 0;
  private static final int CLAIMED = 1;

  /** Each is stored as its index here. */
  private static final List<Definition.Phase> PHASES =
      List.of(Definition.Phase.LIVE, Definition.Phase.DELETING, Definition.Phase.DELETED);

  private static final List<ObjectId.Kind> KINDS =
      List.of(ObjectId.Kind.SEGMENT, ObjectId.Kind.PAGE);

  private ManifestCodec() {}

  public static Bytes encode(Manifest manifest) {
    ShardState state = manifest.state();
    Out out = new Out(4096 + state.log().inlineBytes());
    write(out, manifest.history());
    write(out, state.definition());
    out.varint(state.epoch());
    out.varint(state.nextToken());
    out.list(state.lanes(), lane -> write(out, lane));
    out.list(state.holds().entrySet(), entry -> write(out, entry.getKey(), entry.getValue()));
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
            holds(in),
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
        });
    out.varint(history.remembersFrom());
  }

  private static History history(In in) {
    History history =
        new History(
            in.i64(),
            in.atMost(History.MAX_RING_SIZE),
            in.list(() -> new Commit(in.i64(), in.varint(), in.varint(), in.flag())),
            in.varint());
    in.require(history.ringSize() > 0 && !history.writers().isEmpty(), "it has no history");
    return history;
  }

  private static void write(Out out, Definition definition) {
    out.varint(PHASES.indexOf(definition.phase()));
    out.varint(definition.incarnation());
    out.duration(definition.settings().visibility());
    out.flag(definition.settings().paused());
  }

  private static Definition definition(In in) {
    return new Definition(
        in.choice(PHASES), in.varint(), new QueueSettings(in.duration(), in.flag()));
  }

  private static void write(Out out, Lane lane) {
    out.varint(lane.id());
    out.varint(lane.end());
    Values.write(out, lane.fresh());
    ExtentCodec.write(out, lane.extents());
  }

  private static Lane lane(In in) {
    return new Lane(in.varint(), in.varint(), Values.positions(in), ExtentCodec.read(in));
  }

  private static void write(Out out, Hold hold, Positions positions) {
    out.varint(hold.lane());
    out.varint(hold.attempts());
    out.flag(hold.group() != Traits.NO_GROUP);
    if (hold.group() != Traits.NO_GROUP) {
      out.i64(hold.group());
    }
    Values.write(out, hold.hidden());
    out.varint(hold.status().token());
    if (hold.status() instanceof Hold.Claimed claimed) {
      out.u8(CLAIMED);
      out.instant(claimed.since());
    } else {
      out.u8(WAITING);
    }
    Values.write(out, positions);
  }

  private static Map<Hold, Positions> holds(In in) {
    Map<Hold, Positions> holds = new LinkedHashMap<>();
    for (int left = in.count(); left > 0; left--) {
      Hold hold =
          new Hold(
              in.varint(),
              in.atMost(Integer.MAX_VALUE),
              in.flag() ? in.i64() : Traits.NO_GROUP,
              Values.window(in),
              status(in));
      Positions positions = Values.positions(in);
      in.require(!positions.isEmpty() && holds.put(hold, positions) == null, "a hold is invalid");
    }
    return holds;
  }

  private static Hold.Status status(In in) {
    long token = in.varint();
    return in.atMost(CLAIMED) == CLAIMED
        ? new Hold.Claimed(token, in.instant())
        : new Hold.Waiting(token);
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
