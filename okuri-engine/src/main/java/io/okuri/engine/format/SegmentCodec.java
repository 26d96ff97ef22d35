package io.okuri.engine.format;

import io.okuri.DamagedObjectException;
import io.okuri.UnsupportedFormatException;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Parcel;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.Slot;
import io.okuri.engine.model.Summary;
import io.okuri.engine.model.Traits;
import io.okuri.engine.model.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Segments: a framed index, then the records back to back, so that any can be read by range. */
public final class SegmentCodec {
  private static final int HAS_GAP = 1;
  private static final int HAS_ATTEMPTS = 2;
  private static final int HAS_WINDOW = 4;
  private static final int HAS_GROUP = 8;

  private SegmentCodec() {}

  /** A segment that has been encoded and has no place yet. */
  public record Encoded(Bytes bytes, int indexSize, Summary summary) {
    public Extent.Inline inline() {
      return new Extent.Inline(bytes);
    }

    public Extent.Segment storedAs(ObjectId object) {
      return new Extent.Segment(
          object, bytes.length(), indexSize, Frame.checksumOf(bytes.slice(0, indexSize)));
    }
  }

  /** Encodes parcels that will have consecutive positions. */
  public static Encoded encode(List<Parcel> parcels) {
    return encode(parcels, Positions.range(0, parcels.size()));
  }

  /** Encodes parcels that keep their {@code positions}, of which only the gaps are stored. */
  public static Encoded encode(List<Parcel> parcels, Positions positions) {
    Out index = new Out(8 * parcels.size() + 8);
    index.varint(parcels.size());
    long[] places = positions.stream().toArray();
    int recordBytes = 0;
    for (int i = 0; i < places.length; i++) {
      writeEntry(index, i == 0 ? 0 : places[i] - places[i - 1] - 1, parcels.get(i));
      recordBytes += parcels.get(i).record().length();
    }
    Bytes frame = Frame.SEGMENT.wrap(index);
    Out out = new Out(frame.length() + recordBytes);
    out.raw(frame.buffer());
    parcels.forEach(parcel -> out.raw(parcel.record().buffer()));

    return new Encoded(out.bytes(), frame.length(), Summary.ofParcels(parcels));
  }

  /** Decodes the index of {@code extent}'s segment, which {@code bytes} begin with. */
  public static List<Slot> decodeIndex(String key, Extent extent, Bytes bytes) {
    In whole = new In(key, bytes);
    In in = Frame.SEGMENT.next(key, bytes, whole);
    int offset = whole.consumed();
    if (extent.content() instanceof Extent.Segment segment) {
      in.require(
          Frame.checksumOf(bytes.slice(0, offset)) == segment.checksum(),
          "it is not the segment that the manifest names");
    }
    List<Slot> slots = new ArrayList<>();
    long position = extent.first();
    int count = in.count();
    for (int entry = 0; entry < count; entry++) {
      int flags = in.atMost(HAS_GAP | HAS_ATTEMPTS | HAS_WINDOW | HAS_GROUP);
      long gap = (flags & HAS_GAP) != 0 ? in.varint() : 0;
      Traits traits = traits(in, flags, extent.summary().allHidden());
      int length = in.atMost(ExtentCodec.MAX_OBJECT_SIZE - offset);
      int checksum = in.i32();
      if (!extent.omitted().contains(entry)) {
        position += gap;
        in.require(position < extent.end(), "it has more messages than the manifest says");
        slots.add(new Slot(position++, traits, offset, length, checksum));
      }
      offset += length;
    }
    in.requireEnd();
    return Collections.unmodifiableList(slots);
  }

  /**
   * What can be read of a segment that no manifest vouches for.
   *
   * @param damaged how many of its records cannot
   * @param length where it should end
   */
  public record Remains(List<Parcel> intact, int damaged, int length) {}

  /** Reads the segment that {@code bytes} begin with. Throws if its index is damaged. */
  public static Remains salvage(String key, Bytes bytes) {
    Summary unknown = new Summary(0, Window.NEVER, Window.NEVER, List.of());
    List<Slot> slots =
        decodeIndex(
            key,
            new Extent(0, Positions.LIMIT, Positions.NONE, unknown, new Extent.Inline(bytes)),
            bytes);
    List<Parcel> intact = new ArrayList<>();
    for (Slot slot : slots) {
      try {
        intact.add(parcel(key, slot, bytes.slice(slot.offset(), slot.length())));
      } catch (DamagedObjectException counted) {
        // Damage to one record says nothing of its neighbours.
      }
    }
    return new Remains(
        intact,
        slots.size() - intact.size(),
        slots.isEmpty() ? 1 : slots.get(slots.size() - 1).end());
  }

  /**
   * The segments that ride inside a manifest or a page, found by their frames, since it may be
   * ruined.
   */
  public static List<Bytes> findIn(String key, Bytes object) {
    List<Bytes> found = new ArrayList<>();
    for (int at = 0; at < object.length(); ) {
      Bytes rest = object.slice(at, Integer.MAX_VALUE);
      int length = 1;
      try {
        if (Frame.SEGMENT.begins(rest)) {
          length = salvage(key, rest).length();
          found.add(rest.slice(0, length));
        }
      } catch (DamagedObjectException | UnsupportedFormatException onlyLooksLikeOne) {
        // The search goes on from the next byte.
      }
      at += length;
    }
    return found;
  }

  /** Verifies the bytes that were found where {@code slot} points. */
  public static Parcel parcel(String key, Slot slot, Bytes record) {
    if (record.length() < slot.length()) {
      throw new DamagedObjectException(key, "it is truncated");
    }
    if (record.checksum() != slot.checksum()) {
      throw new DamagedObjectException(key, "a message's checksum does not match");
    }
    return new Parcel(slot.traits(), record);
  }

  private static void writeEntry(Out out, long gap, Parcel parcel) {
    Traits traits = parcel.traits();
    boolean hasGroup = traits.group() != Traits.NO_GROUP;
    out.u8(
        (gap > 0 ? HAS_GAP : 0)
            | (traits.attempts() > 0 ? HAS_ATTEMPTS : 0)
            | (traits.hidden().isEmpty() ? 0 : HAS_WINDOW)
            | (hasGroup ? HAS_GROUP : 0));
    if (gap > 0) {
      out.varint(gap);
    }
    if (traits.attempts() > 0) {
      out.varint(traits.attempts());
    }
    if (!traits.hidden().isEmpty()) {
      Values.write(out, traits.hidden());
    }
    if (hasGroup) {
      out.i64(traits.group());
    }
    out.varint(parcel.record().length());
    out.i32(parcel.record().checksum());
  }

  private static Traits traits(In in, int flags, Window inherited) {
    if ((flags & ~HAS_GAP) == 0 && inherited.isEmpty()) {
      return Traits.PLAIN;
    }
    return new Traits(
        (flags & HAS_ATTEMPTS) != 0 ? in.atMost(Integer.MAX_VALUE) : 0,
        (flags & HAS_WINDOW) != 0 ? Values.window(in) : inherited,
        (flags & HAS_GROUP) != 0 ? in.i64() : Traits.NO_GROUP);
  }
}
