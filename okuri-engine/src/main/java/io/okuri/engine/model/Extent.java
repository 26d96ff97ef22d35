package io.okuri.engine.model;

import java.util.Optional;

/**
 * Says where the messages at positions {@code first} up to {@code end} of a lane are kept.
 *
 * @param omitted the entries of a segment, counting from 0, that were found at its commit to be
 *     repeats or already gone. They take no position, which keeps a lane's fresh set in one piece
 */
public record Extent(
    long first, long end, Positions omitted, ExtentSummary summary, Content content) {
  /** A segment, in the manifest or in an object, or a page of further extents. */
  public sealed interface Content {}

  /** A small segment that rides inside the manifest. */
  public record Inline(Bytes segment) implements Content {}

  /**
   * A segment in an object of its own.
   *
   * @param checksum of the index, which holds the checksum of each record
   */
  public record Segment(ObjectId object, int size, int indexSize, int checksum)
      implements Content {}

  /**
   * An object that lists extents.
   *
   * @param level one more than the highest level that it lists, where a segment's is zero
   */
  public record Page(ObjectId object, int size, int checksum, int level) implements Content {}

  public Positions span() {
    return Positions.range(first, end);
  }

  /** Those of {@code positions} that fall in this extent. */
  public Positions share(Positions positions) {
    return positions.within(first, end);
  }

  public int level() {
    return content instanceof Page page ? page.level() : 0;
  }

  public int inlineBytes() {
    return content instanceof Inline inline ? inline.segment().length() : 0;
  }

  public Optional<ObjectId> object() {
    if (content instanceof Segment segment) {
      return Optional.of(segment.object());
    }
    return content instanceof Page page ? Optional.of(page.object()) : Optional.empty();
  }

  /** At most how many bytes are read to get its share of {@code positions}, gaps included. */
  public long bytesOf(Positions positions, int segmentBytes) {
    Positions share = share(positions);
    if (share.isEmpty()) {
      return 0;
    }
    long spanned = Math.min(share.end() - share.first(), Integer.MAX_VALUE) * summary.largest();
    if (content instanceof Segment segment) {
      return Math.min(spanned, segment.size());
    }
    long scattered =
        Math.min(share.size(), Integer.MAX_VALUE) * Math.max(summary.largest(), segmentBytes);
    return Math.min(spanned, content instanceof Inline ? inlineBytes() : scattered);
  }
}
