package io.okuri.engine.model;

import java.util.ArrayList;
import java.util.List;

/**
 * A sequence of messages, each at a position that is never used again.
 *
 * <p>A position is <em>fresh</em> until it is first claimed, then under a {@link Hold}, and
 * <em>settled</em> once it is neither. It never comes back from being settled.
 *
 * @param end the position that the next message will get
 * @param extents where the unsettled messages are, in order of position
 */
public record Lane(long id, long end, Positions fresh, List<Extent> extents) {
  /** The lane that sends are appended to. */
  public static final long LOG = 0;

  public Lane {
    extents = List.copyOf(extents);
  }

  public static Lane empty(long id) {
    return new Lane(id, 0, Positions.NONE, List.of());
  }

  public Lane withFresh(Positions positions) {
    return new Lane(id, end, positions, extents);
  }

  public Lane withExtents(List<Extent> replacement) {
    return new Lane(id, end, fresh, replacement);
  }

  /** Puts {@code replacement} where the extents from index {@code from} up to {@code to} were. */
  public Lane splice(int from, int to, List<Extent> replacement) {
    List<Extent> spliced = new ArrayList<>(extents.subList(0, from));
    spliced.addAll(replacement);
    spliced.addAll(extents.subList(to, extents.size()));
    return withExtents(spliced);
  }

  /** Adds an extent that starts at {@link #end}, with all its positions fresh. */
  public Lane append(Extent extent) {
    List<Extent> longer = new ArrayList<>(extents);
    longer.add(extent);
    return new Lane(id, extent.end(), fresh.plus(Positions.range(end, extent.end())), longer);
  }

  public int inlineBytes() {
    return extents.stream().mapToInt(Extent::inlineBytes).sum();
  }

  /** How many of its extents are objects of their own. */
  public long objectCount() {
    return extents.stream().filter(extent -> extent.inlineBytes() == 0).count();
  }
}
