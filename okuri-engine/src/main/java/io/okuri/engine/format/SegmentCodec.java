package io.okuri.engine.format;

import io.okuri.DamagedObjectException;
import io.okuri.UnsupportedFormatException;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentExpiry;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.JobDetails;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.JobKey;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Segments: a framed index, then the records back to back, so that any can be read by range. */
public final class SegmentCodec {
  private static final int HAS_GAP = 1;
  private static final int HAS_ATTEMPTS = 2;
  private static final int HAS_WINDOW = 4;
  private static final int HAS_GROUP = 8;
  private static final int HAS_ID = 16;
  private static final int HAS_EXPIRY = 32;
  private static final int HAS_ERROR = 64;

  private SegmentCodec() {}

  /** A segment that has been encoded and has no place yet. */
  public record Encoded(Bytes bytes, int indexSize, ExtentSummary summary) {
    public Extent.Inline inline() {
      return new Extent.Inline(bytes);
    }

    public Extent.Segment storedAs(ObjectId object) {
      return new Extent.Segment(
          object,
          bytes.length(),
          indexSize,
          ObjectFrame.checksumOf(bytes.slice(0, indexSize)),
          false);
    }
  }

  /** Encodes records that will have consecutive positions. */
  public static Encoded encode(List<EncodedRecord> encodedRecords) {
    return encode(encodedRecords, List.of(Positions.range(0, encodedRecords.size())));
  }

  /**
   * Encodes the records of some extents in turn. They keep their positions, of which only the gaps
   * are stored.
   */
  public static Encoded encode(List<EncodedRecord> encodedRecords, List<Positions> extents) {
    ByteWriter index = new ByteWriter(8 * encodedRecords.size() + 8);
    index.varint(encodedRecords.size());
    Iterator<EncodedRecord> records = encodedRecords.iterator();
    TextTable errors = new TextTable();
    int recordBytes = 0;
    for (Positions positions : extents) {
      long[] places = positions.stream().toArray();
      for (int i = 0; i < places.length; i++) {
        EncodedRecord next = records.next();
        writeEntry(index, i == 0 ? 0 : places[i] - places[i - 1] - 1, next, errors);
        recordBytes += next.record().length();
      }
    }
    Bytes frame = ObjectFrame.SEGMENT.wrap(index);
    ByteWriter out = new ByteWriter(frame.length() + recordBytes);
    out.raw(frame.buffer());
    encodedRecords.forEach(encoded -> out.raw(encoded.record().buffer()));

    return new Encoded(out.bytes(), frame.length(), ExtentSummary.ofRecords(encodedRecords));
  }

  /** Decodes the index of {@code extent}'s segment, which {@code bytes} begin with. */
  public static List<IndexEntry> decodeIndex(String key, Extent extent, Bytes bytes) {
    ByteReader whole = new ByteReader(key, bytes);
    ByteReader in = ObjectFrame.SEGMENT.next(key, bytes, whole).payload();
    int offset = whole.consumed();
    if (extent.content() instanceof Extent.Segment segment) {
      in.require(
          ObjectFrame.checksumOf(bytes.slice(0, offset)) == segment.checksum(),
          "it is not the segment that the manifest names");
    }
    List<IndexEntry> entries = new ArrayList<>();
    TextTable errors = new TextTable();
    long position = extent.first();
    int count = in.count();
    for (int entry = 0; entry < count; entry++) {
      int flags = in.atMost(2 * HAS_ERROR - 1);
      long gap = (flags & HAS_GAP) != 0 ? in.varint() : 0;
      DeliveryMetadata metadata = metadata(in, flags, extent.summary(), errors);
      int length = in.atMost(ExtentCodec.MAX_OBJECT_SIZE - offset);
      int checksum = in.i32();
      if (!extent.omitted().contains(entry)) {
        position += gap;
        in.require(position < extent.end(), "it has more messages than the manifest says");
        entries.add(new IndexEntry(position++, metadata, offset, length, checksum));
      }
      offset += length;
    }
    in.requireEnd();
    return Collections.unmodifiableList(entries);
  }

  /**
   * What can be read of a segment that no manifest vouches for.
   *
   * @param damaged how many of its records cannot
   * @param length where it should end
   */
  public record Remains(List<EncodedRecord> intact, int damaged, int length) {}

  /** Reads the segment that {@code bytes} begin with. Throws if its index is damaged. */
  public static Remains salvage(String key, Bytes bytes) {
    ExtentSummary unknown = new ExtentSummary(0, TimeWindow.NEVER, TimeWindow.NEVER, List.of());
    List<IndexEntry> entries =
        decodeIndex(
            key,
            new Extent(0, Positions.LIMIT, Positions.NONE, unknown, new Extent.Inline(bytes)),
            bytes);
    List<EncodedRecord> intact = new ArrayList<>();
    for (IndexEntry indexed : entries) {
      try {
        intact.add(encoded(key, indexed, bytes.slice(indexed.offset(), indexed.length())));
      } catch (DamagedObjectException counted) {
        // Damage to one record says nothing of its neighbours.
      }
    }
    return new Remains(
        intact,
        entries.size() - intact.size(),
        entries.isEmpty() ? 1 : entries.get(entries.size() - 1).end());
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
        if (ObjectFrame.SEGMENT.begins(rest)) {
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

  /** Verifies the bytes that were found where {@code indexed} points. */
  public static EncodedRecord encoded(String key, IndexEntry indexed, Bytes record) {
    if (record.length() < indexed.length()) {
      throw new DamagedObjectException(key, "it is truncated");
    }
    if (record.checksum() != indexed.checksum()) {
      throw new DamagedObjectException(key, "a message's checksum does not match");
    }
    return new EncodedRecord(indexed.metadata(), record);
  }

  private static void writeEntry(
      ByteWriter out, long gap, EncodedRecord encoded, TextTable errors) {
    DeliveryMetadata metadata = encoded.metadata();
    JobDetails job = metadata.job();
    boolean hasGroup = metadata.group() != DeliveryMetadata.NO_GROUP;
    out.u8(
        (gap > 0 ? HAS_GAP : 0)
            | (metadata.attempts() > 0 ? HAS_ATTEMPTS : 0)
            | (metadata.hidden().isEmpty() ? 0 : HAS_WINDOW)
            | (hasGroup ? HAS_GROUP : 0)
            | (job.key().isPresent() ? HAS_ID : 0)
            | (job.expiresAt() != ExtentExpiry.NEVER ? HAS_EXPIRY : 0)
            | (job.error().isPresent() ? HAS_ERROR : 0));
    if (gap > 0) {
      out.varint(gap);
    }
    if (metadata.attempts() > 0) {
      out.varint(metadata.attempts());
    }
    if (!metadata.hidden().isEmpty()) {
      ValueCodec.write(out, metadata.hidden());
    }
    if (hasGroup) {
      out.i64(metadata.group());
    }
    if (job.key().isPresent()) {
      out.uuid(job.key().get().id());
      out.varint(job.key().get().moves());
    }
    if (job.expiresAt() != ExtentExpiry.NEVER) {
      out.signed(job.expiresAt());
    }
    job.error().ifPresent(error -> errors.write(out, error));
    out.varint(encoded.record().length());
    out.i32(encoded.record().checksum());
  }

  private static DeliveryMetadata metadata(
      ByteReader in, int flags, ExtentSummary inherited, TextTable errors) {
    if ((flags & ~HAS_GAP) == 0
        && inherited.allHidden().isEmpty()
        && inherited.expiry().byDefault().isEmpty()) {
      return DeliveryMetadata.PLAIN;
    }
    int attempts = (flags & HAS_ATTEMPTS) != 0 ? in.atMost(Integer.MAX_VALUE) : 0;
    TimeWindow hidden = (flags & HAS_WINDOW) != 0 ? ValueCodec.window(in) : inherited.allHidden();
    long group = (flags & HAS_GROUP) != 0 ? in.i64() : DeliveryMetadata.NO_GROUP;
    JobDetails job =
        new JobDetails(
            (flags & HAS_ID) != 0
                ? Optional.of(new JobKey(in.uuid(), in.varint()))
                : Optional.empty(),
            (flags & HAS_EXPIRY) != 0 ? in.signed() : inherited.expiry().ofMessageHiddenIn(hidden),
            (flags & HAS_ERROR) != 0 ? Optional.of(errors.read(in)) : Optional.empty());
    return new DeliveryMetadata(
        attempts, hidden, group, job.equals(JobDetails.NONE) ? JobDetails.NONE : job);
  }
}
