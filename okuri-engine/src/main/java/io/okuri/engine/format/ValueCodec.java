package io.okuri.engine.format;

import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.IdRange;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The small values that several kinds of object contain. */
public final class ValueCodec {
  private static final int RANGES = 0;
  private static final int BITMAP = 1;

  private ValueCodec() {}

  public static void write(ByteWriter out, TimeWindow window) {
    out.varint(window.until() - window.from());
    if (!window.isEmpty()) {
      out.signed(window.until());
    }
  }

  public static TimeWindow window(ByteReader in) {
    long length = in.varint();
    if (length == 0) {
      return TimeWindow.NEVER;
    }
    long until = in.signed();
    in.require(
        until <= TimeWindow.LIMIT && until - length >= -TimeWindow.LIMIT, "a time is out of range");
    return new TimeWindow(until - length, until);
  }

  public static void write(ByteWriter out, ObjectId object) {
    out.varint(object.epoch());
    out.uuid(object.id());
  }

  static void write(ByteWriter out, IdRange ids) {
    out.varint(ids.first());
    out.varint(ids.last() - ids.first());
  }

  static IdRange ids(ByteReader in) {
    long first = in.varint();
    return new IdRange(first, first + in.varint());
  }

  /** Writes numbers, such as lanes or tokens, each with its positions. */
  public static void write(ByteWriter out, Map<Long, Positions> byNumber) {
    out.list(
        new TreeMap<>(byNumber).entrySet(),
        entry -> {
          out.varint(entry.getKey());
          write(out, entry.getValue());
        });
  }

  public static Map<Long, Positions> positionsByNumber(ByteReader in) {
    return in.entries(new TreeMap<>(), in::varint, () -> positions(in));
  }

  public static ObjectId objectId(ByteReader in, ObjectId.Kind kind) {
    return new ObjectId(kind, in.varint(), in.uuid());
  }

  /**
   * Writes ranges or a bitmap, whichever is shorter. The last range is kept out of the bitmap,
   * because in a fresh set that is the whole backlog.
   */
  public static void write(ByteWriter out, Positions positions) {
    List<Positions.Range> all = positions.ranges();
    ByteWriter ranges = new ByteWriter(16);
    ranges.u8(RANGES);
    write(ranges, all, 0);
    int last = all.size() - 1;
    if (last < 1
        || ranges.bytes().length() <= (all.get(last).first() - positions.first()) / 8 + 12) {
      out.raw(ranges.bytes().buffer());
      return;
    }
    long first = positions.first();
    BitSet bits = new BitSet();
    all.subList(0, last).forEach(r -> bits.set((int) (r.first() - first), (int) (r.end() - first)));
    out.u8(BITMAP);
    out.varint(first);
    out.sized(Bytes.wrap(bits.toByteArray()));
    write(out, all.subList(last, last + 1), first + bits.length());
  }

  private static void write(ByteWriter out, List<Positions.Range> ranges, long start) {
    out.varint(ranges.size());
    long previous = start;
    for (Positions.Range range : ranges) {
      out.varint(range.first() - previous);
      out.varint(range.end() - range.first() - 1);
      previous = range.end();
    }
  }

  public static Positions positions(ByteReader in) {
    Positions.Builder positions = new Positions.Builder();
    long end = 0;
    if (in.atMost(BITMAP) == BITMAP) {
      long first = in.varint();
      BitSet bits = BitSet.valueOf(in.sized().buffer());
      end = first + bits.length();
      in.require(end < Positions.LIMIT, "a position is out of range");
      bits.stream().forEach(bit -> positions.add(first + bit));
    }
    for (int left = in.count(); left > 0; left--) {
      long first = end + in.varint();
      end = first + in.varint() + 1;
      in.require(end < Positions.LIMIT, "a position is out of range");
      positions.add(first, end);
    }
    return positions.build();
  }
}
