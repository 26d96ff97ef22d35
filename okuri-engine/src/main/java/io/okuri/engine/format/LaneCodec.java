package io.okuri.engine.format;

import io.okuri.Message;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.value.Formats;
import java.util.List;
import java.util.stream.LongStream;

/** A manifest's lanes, and their keys. */
public final class LaneCodec {
  /** Each is stored as its index here. */
  private static final List<Lane.Kind> KINDS =
      List.of(Lane.Kind.LOG, Lane.Kind.DELAY, Lane.Kind.KEYED);

  private static final long NO_SUCCESSOR = 0;

  private LaneCodec() {}

  static void write(ByteWriter out, Lane lane, int format) {
    out.varint(lane.id());
    if (format >= Formats.V2) {
      out.choice(lane.kind(), KINDS);
      write(out, lane.key());
      out.flag(lane.behindLog());
    }
    out.varint(lane.end());
    ValueCodec.write(out, lane.fresh());
    ValueCodec.write(out, lane.notDue());
    out.varint(lane.successor().orElse(NO_SUCCESSOR));
    ExtentCodec.write(out, lane.extents());
  }

  static Lane read(ByteReader in, int format) {
    long id = in.varint();
    boolean keyed = format >= Formats.V2;
    return new Lane(
        id,
        keyed ? in.choice(KINDS) : Lane.empty(id).kind(),
        keyed ? key(in) : LaneKey.DEFAULT,
        keyed && in.flag(),
        in.varint(),
        ValueCodec.positions(in),
        ValueCodec.window(in),
        LongStream.of(in.varint()).filter(successor -> successor != NO_SUCCESSOR).findAny(),
        ExtentCodec.read(in));
  }

  public static void write(ByteWriter out, LaneKey key) {
    out.varint(key.priority() - 1);
    out.flag(key.group() != DeliveryMetadata.NO_GROUP);
    if (key.group() != DeliveryMetadata.NO_GROUP) {
      out.i64(key.group());
    }
  }

  public static LaneKey key(ByteReader in) {
    return new LaneKey(
        in.atMost(Message.LOWEST_PRIORITY - 1) + 1,
        in.flag() ? in.i64() : DeliveryMetadata.NO_GROUP);
  }
}
