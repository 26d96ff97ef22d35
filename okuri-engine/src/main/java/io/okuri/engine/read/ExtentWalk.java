package io.okuri.engine.read;

import io.okuri.DamagedObjectException;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the segments that hold some positions of a lane, going down through its pages. */
public final class ExtentWalk {
  /** The part of the wanted positions that one segment holds. */
  public record Piece(Extent segment, Positions positions) {}

  private final LoadedObjectReader reader;
  private final long lane;
  private final int maxPieces;
  private final List<Piece> pieces = new ArrayList<>();
  private final List<Extent> pages = new ArrayList<>();
  private final List<UnreadableMessages> losses = new ArrayList<>();
  private long end;

  private final Predicate<ExtentSummary> worthEntering;

  private ExtentWalk(
      LoadedObjectReader reader, long lane, int maxPieces, Predicate<ExtentSummary> worthEntering) {
    this.worthEntering = worthEntering;
    this.reader = reader;
    this.lane = lane;
    this.maxPieces = maxPieces;
  }

  /** Walks in order of position, and stops after {@code maxPieces} segments. */
  public static ExtentWalk over(
      Lane lane, Positions wanted, int maxPieces, LoadedObjectReader reader) {
    return over(lane, wanted, maxPieces, summary -> true, reader);
  }

  /** As above, passing by the segments and pages that their summaries rule out. */
  public static ExtentWalk over(
      Lane lane,
      Positions wanted,
      int maxPieces,
      Predicate<ExtentSummary> worthEntering,
      LoadedObjectReader reader) {
    ExtentWalk walk = new ExtentWalk(reader, lane.id(), maxPieces, worthEntering);
    walk.visit(lane.extents(), wanted);
    if (walk.pieces.size() < maxPieces) {
      walk.end = wanted.isEmpty() ? 0 : wanted.end();
    }
    return walk;
  }

  public long lane() {
    return lane;
  }

  public List<Piece> pieces() {
    return pieces;
  }

  /** The objects of the pieces, and of the pages on the way to them. */
  public List<ObjectId> objects() {
    return Stream.concat(pages.stream(), pieces.stream().map(Piece::segment))
        .flatMap(extent -> extent.object().stream())
        .toList();
  }

  /** The positions behind pages that could not be read. */
  public List<UnreadableMessages> losses() {
    return losses;
  }

  /** Every wanted position before this is in a piece or a loss, or was passed by. */
  public long end() {
    return end;
  }

  private void visit(List<Extent> extents, Positions wanted) {
    for (Extent extent : overlapping(extents, wanted)) {
      Positions share = extent.share(wanted);
      if (pieces.size() == maxPieces) {
        return;
      } else if (share.isEmpty() || !worthEntering.test(extent.summary())) {
        continue;
      }
      if (extent.level() == 0) {
        pieces.add(new Piece(extent, share));
        end = share.end();
        continue;
      }
      try {
        List<Extent> listed = reader.page(extent);
        pages.add(extent);
        visit(listed, share);
      } catch (DamagedObjectException damage) {
        losses.add(new UnreadableMessages(lane, extent, share, damage));
      }
    }
  }

  public static List<Extent> overlapping(List<Extent> extents, Positions positions) {
    return positions.isEmpty()
        ? List.of()
        : extents.stream()
            .filter(extent -> extent.first() < positions.end() && positions.first() < extent.end())
            .toList();
  }
}
