package io.okuri.engine.format;

import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentExpiry;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.IdRange;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/** Lists of extents, as manifests hold them and as pages do. */
public final class ExtentCodec {
  private static final int INLINE = 0;
  private static final int SEGMENT = 1;
  private static final int PAGE = 2;
  private static final int SHARED_SEGMENT = 3;
  private static final int SHARED_PAGE = 4;

  /** Added to the kind of content, for what format 2 says between that byte and the content. */
  private static final int HAS_IDS = 8;

  private static final int HAS_EXPIRY = 16;

  /** A segment or a page with its summary, which are stored together. */
  public record Described(ExtentSummary summary, Extent.Content content) {}

  /** No object that okuri writes comes near this. */
  static final int MAX_OBJECT_SIZE = 64 << 20;

  private ExtentCodec() {}

  public static Bytes encodePage(List<Extent> extents) {
    ByteWriter out = new ByteWriter(4096);
    write(out, extents);
    return ObjectFrame.PAGE.wrap(out);
  }

  /** The extent that stands for {@code extents} once {@code page} is stored as {@code object}. */
  public static Extent describePage(
      ObjectId object, OptionalInt offset, Bytes page, List<Extent> extents) {
    int level = 1 + extents.stream().mapToInt(Extent::level).max().orElseThrow();
    return new Extent(
        extents.get(0).first(),
        extents.get(extents.size() - 1).end(),
        Positions.NONE,
        ExtentSummary.of(extents.stream().map(Extent::summary).toList()),
        new Extent.Page(object, page.length(), ObjectFrame.checksumOf(page), level, offset));
  }

  public static List<Extent> decodePage(String key, Extent.Page page, Bytes bytes) {
    ByteReader in = ObjectFrame.PAGE.unwrap(key, bytes);
    in.require(
        ObjectFrame.checksumOf(bytes) == page.checksum(),
        "it is not the page that the manifest names");
    List<Extent> extents = read(in);
    in.requireEnd();
    return extents;
  }

  static void write(ByteWriter out, List<Extent> extents) {
    out.varint(extents.size());
    long previous = 0;
    for (Extent extent : extents) {
      out.varint(extent.first() - previous);
      out.varint(extent.end() - extent.first());
      ValueCodec.write(out, extent.omitted());
      write(out, extent.summary(), extent.content());
      previous = extent.end();
    }
  }

  static List<Extent> read(ByteReader in) {
    List<Extent> extents = new ArrayList<>();
    long end = 0;
    for (int left = in.count(); left > 0; left--) {
      long first = end + in.varint();
      end = first + in.varint();
      in.require(first < end && end < Positions.LIMIT, "an extent is out of range");
      Positions omitted = ValueCodec.positions(in);
      Described described = described(in);
      extents.add(new Extent(first, end, omitted, described.summary(), described.content()));
    }
    return List.copyOf(extents);
  }

  public static void write(ByteWriter out, ExtentSummary summary, Extent.Content content) {
    out.varint(summary.largest());
    ValueCodec.write(out, summary.allHidden());
    ValueCodec.write(out, summary.anyHidden());
    out.list(summary.groups(), out::i64);
    boolean hasIds = !summary.ids().equals(IdRange.ANY);
    boolean hasExpiry = !summary.expiry().equals(ExtentExpiry.NONE);
    int kind =
        content.match(
            inline -> INLINE,
            segment -> segment.shared() ? SHARED_SEGMENT : SEGMENT,
            page -> page.offset().isPresent() ? SHARED_PAGE : PAGE);
    out.u8(kind | (hasIds ? HAS_IDS : 0) | (hasExpiry ? HAS_EXPIRY : 0));
    if (hasIds) {
      ValueCodec.write(out, summary.ids());
    }
    if (hasExpiry) {
      out.signed(summary.expiry().first());
      ValueCodec.write(out, summary.expiry().byDefault());
    }
    write(out, content);
  }

  public static Described described(ByteReader in) {
    int largest = in.atMost(MAX_OBJECT_SIZE);
    TimeWindow allHidden = ValueCodec.window(in);
    TimeWindow anyHidden = ValueCodec.window(in);
    List<Long> groups = in.list(in::i64);
    int flags = in.u8();
    int kind = flags & ~(HAS_IDS | HAS_EXPIRY);
    in.require(kind <= SHARED_PAGE, "a number is out of range");
    return new Described(
        new ExtentSummary(
            largest,
            allHidden,
            anyHidden,
            groups,
            (flags & HAS_IDS) != 0 ? ValueCodec.ids(in) : IdRange.ANY,
            (flags & HAS_EXPIRY) != 0
                ? new ExtentExpiry(in.signed(), ValueCodec.window(in))
                : ExtentExpiry.NONE),
        content(in, kind));
  }

  private static void write(ByteWriter out, Extent.Content content) {
    content
        .<Runnable>match(
            inline -> () -> out.sized(inline.segment()),
            segment ->
                () -> {
                  ValueCodec.write(out, segment.object());
                  out.varint(segment.size());
                  out.varint(segment.indexSize());
                  out.i32(segment.checksum());
                },
            page ->
                () -> {
                  ValueCodec.write(out, page.object());
                  out.varint(page.size());
                  out.i32(page.checksum());
                  out.varint(page.level());
                  page.offset().ifPresent(out::varint);
                })
        .run();
  }

  private static Extent.Content content(ByteReader in, int kind) {
    return switch (kind) {
      case INLINE -> new Extent.Inline(in.sized());
      case SEGMENT, SHARED_SEGMENT ->
          new Extent.Segment(
              ValueCodec.objectId(in, ObjectId.Kind.SEGMENT),
              size(in),
              size(in),
              in.i32(),
              kind == SHARED_SEGMENT);
      default ->
          new Extent.Page(
              ValueCodec.objectId(in, ObjectId.Kind.PAGE),
              size(in),
              in.i32(),
              in.atMost(1 << 16),
              kind == SHARED_PAGE
                  ? OptionalInt.of(in.atMost(MAX_OBJECT_SIZE))
                  : OptionalInt.empty());
    };
  }

  static int size(ByteReader in) {
    int size = in.atMost(MAX_OBJECT_SIZE);
    in.require(size > 0, "it names an empty object");
    return size;
  }
}
