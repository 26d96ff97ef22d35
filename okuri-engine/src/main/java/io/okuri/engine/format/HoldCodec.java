package io.okuri.engine.format;

import io.okuri.engine.model.DeliveryMetadata;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.HoldOwner;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Positions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/** A manifest's holds, behind a table of the holders that they share. */
public final class HoldCodec {
  private static final int WAITING = 0;
  private static final int CLAIMED = 1;
  private static final int LEAVING = 2;

  private HoldCodec() {}

  public static void write(ByteWriter out, Map<Hold, Positions> holds) {
    Map<HoldOwner, Integer> holders = new LinkedHashMap<>();
    ToIntFunction<HoldOwner> indexOf =
        holder -> holders.computeIfAbsent(holder, h -> holders.size());
    ByteWriter entries = new ByteWriter(32 * holds.size() + 1);
    entries.list(
        holds.entrySet(),
        entry -> {
          write(entries, entry.getKey(), indexOf);
          ValueCodec.write(entries, entry.getValue());
        });
    out.list(
        holders.keySet(),
        holder -> {
          out.i64(holder.writer());
          out.optional(holder.lease(), lease -> ValueCodec.write(out, lease));
        });
    out.raw(entries.bytes().buffer());
  }

  public static Map<Hold, Positions> read(ByteReader in) {
    List<HoldOwner> holders =
        in.list(
            () ->
                new HoldOwner(
                    in.i64(), in.optional(() -> ValueCodec.objectId(in, ObjectId.Kind.LEASE))));
    Map<Hold, Positions> holds = new LinkedHashMap<>();
    for (int left = in.count(); left > 0; left--) {
      Hold hold =
          new Hold(
              in.varint(),
              in.atMost(Integer.MAX_VALUE),
              in.flag() ? in.i64() : DeliveryMetadata.NO_GROUP,
              ValueCodec.window(in),
              status(in, holders));
      Positions positions = ValueCodec.positions(in);
      in.require(!positions.isEmpty() && holds.put(hold, positions) == null, "a hold is invalid");
    }
    return holds;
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
    hold.status()
        .<Runnable>match(
            claimed ->
                () -> {
                  out.u8(CLAIMED);
                  out.varint(indexOf.applyAsInt(claimed.holder()));
                  out.instant(claimed.since());
                },
            waiting -> () -> out.u8(WAITING),
            leaving ->
                () -> {
                  out.u8(LEAVING);
                  out.varint(indexOf.applyAsInt(leaving.holder()));
                  out.text(leaving.target().value());
                  out.optional(leaving.error(), out::text);
                })
        .run();
  }

  private static Hold.Status status(ByteReader in, List<HoldOwner> holders) {
    long token = in.varint();
    return switch (in.atMost(LEAVING)) {
      case CLAIMED -> new Hold.Claimed(token, in.choice(holders), in.instant());
      case LEAVING ->
          new Hold.Leaving(token, in.choice(holders), in.queueName(), in.optional(in::text));
      default -> new Hold.Waiting(token);
    };
  }
}
