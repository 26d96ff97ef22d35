package io.okuri.engine.format;

import io.okuri.engine.hold.Hold;
import io.okuri.engine.hold.HoldOwner;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/**
 * The holds of format 2, each as its differences from those before it. Neighbours are mostly made
 * moments apart and on the same terms, so a single claim takes about six bytes, and eight more for
 * a FIFO group. One of these writes or reads one list.
 */
final class HoldDeltas {
  private static final int STATUS = 3;
  private static final int NEW_LANE = 4;
  private static final int NEW_ATTEMPTS = 8;
  private static final int HAS_GROUP = 16;
  private static final int NEW_LENGTH = 32;
  private static final int NEW_VISIBILITY = 64;
  private static final int SEVERAL = 128;

  private long lane;
  private int attempts;
  private long length;
  private long until;
  private long token;
  private long first;

  /** From a claim's start to the end of its window. */
  private long visibility;

  void write(ByteWriter out, Hold hold, Positions positions, ToIntFunction<HoldOwner> indexOf) {
    TimeWindow hidden = hold.hidden();
    long newLength = hidden.until() - hidden.from();
    long newUntil = hidden.isEmpty() ? until : hidden.until();
    long newVisibility =
        hold.status() instanceof Hold.Claimed claimed
            ? newUntil - claimed.since().toEpochMilli()
            : visibility;
    int flags =
        HoldCodec.tagOf(hold.status())
            | (hold.lane() != lane ? NEW_LANE : 0)
            | (hold.attempts() != attempts ? NEW_ATTEMPTS : 0)
            | (hold.group() != DeliveryMetadata.NO_GROUP ? HAS_GROUP : 0)
            | (newLength != length ? NEW_LENGTH : 0)
            | (newVisibility != visibility ? NEW_VISIBILITY : 0)
            | (positions.size() > 1 ? SEVERAL : 0);
    out.u8(flags);
    writeIf(out, flags & NEW_LANE, hold.lane());
    writeIf(out, flags & NEW_ATTEMPTS, hold.attempts());
    if ((flags & HAS_GROUP) != 0) {
      out.i64(hold.group());
    }
    writeIf(out, flags & NEW_LENGTH, newLength);
    if (newLength > 0) {
      out.signed(newUntil - until);
    }
    out.signed(hold.status().token() - token);
    if (hold.status() instanceof Hold.Claimed claimed) {
      out.varint(indexOf.applyAsInt(claimed.holder()));
      if ((flags & NEW_VISIBILITY) != 0) {
        out.signed(newVisibility);
      }
    } else if (hold.status() instanceof Hold.Leaving leaving) {
      HoldCodec.write(out, leaving, indexOf);
    }
    if ((flags & SEVERAL) != 0) {
      ValueCodec.write(out, positions);
    } else {
      out.signed(positions.first() - first);
    }
    lane = hold.lane();
    attempts = hold.attempts();
    length = newLength;
    until = newUntil;
    token = hold.status().token();
    visibility = newVisibility;
    first = positions.first();
  }

  Map.Entry<Hold, Positions> read(ByteReader in, List<HoldOwner> holders) {
    int flags = in.u8();
    lane = (flags & NEW_LANE) != 0 ? in.varint() : lane;
    attempts = (flags & NEW_ATTEMPTS) != 0 ? in.atMost(Integer.MAX_VALUE) : attempts;
    long group = (flags & HAS_GROUP) != 0 ? in.i64() : DeliveryMetadata.NO_GROUP;
    length = (flags & NEW_LENGTH) != 0 ? in.varint() : length;
    until += length > 0 ? in.signed() : 0;
    in.require(
        until <= TimeWindow.LIMIT && until - length >= -TimeWindow.LIMIT, "a time is out of range");
    TimeWindow hidden = length > 0 ? new TimeWindow(until - length, until) : TimeWindow.NEVER;
    token += in.signed();
    in.require(token >= 0 && token < Positions.LIMIT, "a token is out of range");
    Hold hold = new Hold(lane, attempts, group, hidden, status(in, flags, holders));
    if ((flags & SEVERAL) != 0) {
      Positions positions = ValueCodec.positions(in);
      first = positions.isEmpty() ? first : positions.first();
      return Map.entry(hold, positions);
    }
    first += in.signed();
    in.require(first >= 0 && first < Positions.LIMIT, "a position is out of range");
    return Map.entry(hold, Positions.of(first));
  }

  private Hold.Status status(ByteReader in, int flags, List<HoldOwner> holders) {
    return switch (flags & STATUS) {
      case HoldCodec.WAITING -> new Hold.Waiting(token);
      case HoldCodec.LEAVING -> HoldCodec.leaving(in, token, holders);
      case HoldCodec.CLAIMED -> {
        HoldOwner holder = in.choice(holders);
        visibility = (flags & NEW_VISIBILITY) != 0 ? in.signed() : visibility;
        yield new Hold.Claimed(token, holder, Instant.ofEpochMilli(until - visibility));
      }
      default -> throw in.damage("a hold has no status");
    };
  }

  private static void writeIf(ByteWriter out, int flag, long value) {
    if (flag != 0) {
      out.varint(value);
    }
  }
}
