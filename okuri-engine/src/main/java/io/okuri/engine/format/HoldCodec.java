package io.okuri.engine.format;

import io.okuri.engine.hold.Hold;
import io.okuri.engine.hold.HoldOwner;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.value.Formats;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/** A manifest's holds, behind a table of the holders that they share. */
public final class HoldCodec {
  static final int WAITING = 0;
  static final int CLAIMED = 1;
  static final int LEAVING = 2;

  private HoldCodec() {}

  public static void write(ByteWriter out, Map<Hold, Positions> holds, int format) {
    Map<HoldOwner, Integer> holders = new LinkedHashMap<>();
    ToIntFunction<HoldOwner> indexOf =
        holder -> holders.computeIfAbsent(holder, h -> holders.size());
    ByteWriter entries = new ByteWriter(32 * holds.size() + 1);
    HoldDeltas deltas = new HoldDeltas();
    entries.list(
        holds.entrySet(),
        entry -> {
          if (format >= Formats.V2) {
            deltas.write(entries, entry.getKey(), entry.getValue(), indexOf);
          } else {
            write(entries, entry.getKey(), indexOf);
            ValueCodec.write(entries, entry.getValue());
          }
        });
    out.list(
        holders.keySet(),
        holder -> {
          out.i64(holder.writer());
          out.optional(holder.lease(), lease -> ValueCodec.write(out, lease));
        });
    out.raw(entries.bytes().buffer());
  }

  public static Map<Hold, Positions> read(ByteReader in, int format) {
    List<HoldOwner> holders =
        in.list(
            () ->
                new HoldOwner(
                    in.i64(), in.optional(() -> ValueCodec.objectId(in, ObjectId.Kind.LEASE))));
    Map<Hold, Positions> holds = new LinkedHashMap<>();
    HoldDeltas deltas = new HoldDeltas();
    for (int left = in.count(); left > 0; left--) {
      Map.Entry<Hold, Positions> next =
          format >= Formats.V2
              ? deltas.read(in, holders)
              : Map.entry(hold(in, holders), ValueCodec.positions(in));
      in.require(
          !next.getValue().isEmpty() && holds.put(next.getKey(), next.getValue()) == null,
          "a hold is invalid");
    }
    return holds;
  }

  static int tagOf(Hold.Status status) {
    return status.match(claimed -> CLAIMED, waiting -> WAITING, leaving -> LEAVING);
  }

  static void write(ByteWriter out, Hold.Leaving leaving, ToIntFunction<HoldOwner> indexOf) {
    out.varint(indexOf.applyAsInt(leaving.holder()));
    out.text(leaving.target().value());
    out.optional(leaving.error(), out::text);
  }

  static Hold.Leaving leaving(ByteReader in, long token, List<HoldOwner> holders) {
    return new Hold.Leaving(token, in.choice(holders), in.queueName(), in.optional(in::text));
  }

  private static void write(ByteWriter out, Hold hold, ToIntFunction<HoldOwner> indexOf) {
    out.varint(hold.lane());
    out.varint(hold.attempts());
    out.flag(hold.group() != DeliveryMetadata.NO_GROUP);
    if (hold.group() != DeliveryMetadata.NO_GROUP) {
      out.i64(hold.group());
    }
    ValueCodec.write(out, hold.hidden());
    out.varint(hold.status().token());
    out.u8(tagOf(hold.status()));
    if (hold.status() instanceof Hold.Claimed claimed) {
      out.varint(indexOf.applyAsInt(claimed.holder()));
      out.instant(claimed.since());
    } else if (hold.status() instanceof Hold.Leaving leaving) {
      write(out, leaving, indexOf);
    }
  }

  private static Hold hold(ByteReader in, List<HoldOwner> holders) {
    return new Hold(
        in.varint(),
        in.atMost(Integer.MAX_VALUE),
        in.flag() ? in.i64() : DeliveryMetadata.NO_GROUP,
        ValueCodec.window(in),
        status(in, holders));
  }

  private static Hold.Status status(ByteReader in, List<HoldOwner> holders) {
    long token = in.varint();
    return switch (in.atMost(LEAVING)) {
      case CLAIMED -> new Hold.Claimed(token, in.choice(holders), in.instant());
      case LEAVING -> leaving(in, token, holders);
      default -> new Hold.Waiting(token);
    };
  }
}
