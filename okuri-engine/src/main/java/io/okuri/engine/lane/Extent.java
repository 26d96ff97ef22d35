package io.okuri.engine.lane;

import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * Says where the messages at positions {@code first} up to {@code end} of a lane are kept.
 *
 * @param omitted the entries of a segment, counting from 0, that were found at its commit to be
 *     repeats or already gone, or that belong to another extent. They take no position, which keeps
 *     a lane's fresh set in one piece
 */
public record Extent(
    long first, long end, Positions omitted, ExtentSummary summary, Content content) {
  /** A segment, in the manifest or in an object, or a page of further extents. */
  public sealed interface Content {
    /** Dispatch that stops compiling when a kind of content is added. */
    <R> R match(
        Function<Inline, R> ifInline, Function<Segment, R> ifSegment, Function<Page, R> ifPage);
  }

  /** A small segment that rides inside the manifest. */
  public record Inline(Bytes segment) implements Content {
    @Override
    public <R> R match(
        Function<Inline, R> ifInline, Function<Segment, R> ifSegment, Function<Page, R> ifPage) {
      return ifInline.apply(this);
    }
  }

  /**
   * A segment in an object of its own.
   *
   * @param checksum of the index, which holds the checksum of each record
   * @param shared whether other extents may name the object too
   */
  public record Segment(ObjectId object, int size, int indexSize, int checksum, boolean shared)
      implements Content {
    public Segment asShared() {
      return new Segment(object, size, indexSize, checksum, true);
    }

    @Override
    public <R> R match(
        Function<Inline, R> ifInline, Function<Segment, R> ifSegment, Function<Page, R> ifPage) {
      return ifSegment.apply(this);
    }
  }

  /**
   * An object that lists extents.
   *
   * @param level one more than the highest level that it lists, where a segment's is zero
   * @param offset where it begins, if it shares its object with other lanes' pages
   */
  public record Page(ObjectId object, int size, int checksum, int level, OptionalInt offset)
      implements Content {
    @Override
    public <R> R match(
        Function<Inline, R> ifInline, Function<Segment, R> ifSegment, Function<Page, R> ifPage) {
      return ifPage.apply(this);
    }
  }

  public Positions span() {
    return Positions.range(first, end);
  }

  /** Those of {@code positions} that fall in this extent. */
  public Positions share(Positions positions) {
    return positions.within(first, end);
  }

  public int level() {
    return content.match(inline -> 0, segment -> 0, Page::level);
  }

  public boolean isShared() {
    return content.match(inline -> false, Segment::shared, page -> page.offset().isPresent());
  }

  public int inlineBytes() {
    return content.match(inline -> inline.segment().length(), segment -> 0, page -> 0);
  }

  public Optional<ObjectId> object() {
    return content.match(
        inline -> Optional.empty(),
        segment -> Optional.of(segment.object()),
        page -> Optional.of(page.object()));
  }

  /** At most how many bytes are read to get its share of {@code positions}, gaps included. */
  public long bytesOf(Positions positions, int segmentBytes) {
    Positions share = share(positions);
    if (share.isEmpty()) {
      return 0;
    }
    long spanned = Math.min(share.end() - share.first(), Integer.MAX_VALUE) * summary.largest();

    long scattered =
        Math.min(share.size(), Integer.MAX_VALUE) * Math.max(summary.largest(), segmentBytes);
    return Math.min(
        spanned,
        content.match(
            inline -> (long) inlineBytes(), segment -> (long) segment.size(), page -> scattered));
  }
}
