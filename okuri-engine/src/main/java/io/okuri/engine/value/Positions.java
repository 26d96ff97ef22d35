package io.okuri.engine.value;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** An immutable set of positions, kept as sorted ranges. */
public final class Positions {
  public static final Positions NONE = new Positions(new long[0]);

  /** No position is this large, which keeps arithmetic on positions clear of overflow. */
  public static final long LIMIT = 1L << 60;

  /** The positions from {@code first} up to, but not including, {@code end}. */
  public record Range(long first, long end) {}

  /** Each range's first and end in turn, strictly ascending. */
  private final long[] bounds;

  private Positions(long[] bounds) {
    this.bounds = bounds;
  }

  public static Positions of(long position) {
    return range(position, position + 1);
  }

  public static Positions range(long first, long end) {
    return first < end ? new Positions(new long[] {first, end}) : NONE;
  }

  /** The positions of a stream, in whatever order they come. */
  public static Positions of(LongStream positions) {
    Builder set = new Builder();
    positions.sorted().forEachOrdered(set::add);
    return set.build();
  }

  public static Positions union(Collection<Positions> sets) {
    Builder union = new Builder();
    sets.stream()
        .flatMap(set -> set.ranges().stream())
        .sorted(Comparator.comparingLong(Range::first))
        .forEachOrdered(range -> union.add(range.first(), range.end()));
    return union.build();
  }

  public boolean isEmpty() {
    return bounds.length == 0;
  }

  public long size() {
    long size = 0;
    for (int i = 0; i < bounds.length; i += 2) {
      size += bounds[i + 1] - bounds[i];
    }
    return size;
  }

  /** The least position of a set that is not empty. */
  public long first() {
    return bounds[0];
  }

  /** One more than the greatest position of a set that is not empty. */
  public long end() {
    return bounds[bounds.length - 1];
  }

  public boolean contains(long position) {
    return boundsUpTo(position) % 2 == 1;
  }

  public Positions within(long first, long end) {
    Builder part = new Builder();
    for (int i = boundsUpTo(first) & ~1; i < bounds.length && bounds[i] < end; i += 2) {
      part.add(Math.max(bounds[i], first), Math.min(bounds[i + 1], end));
    }
    return part.build();
  }

  public Positions from(long first) {
    return within(first, LIMIT);
  }

  /** The {@code count} least positions, or all if there are fewer. */
  public Positions take(long count) {
    long left = count;
    for (int i = 0; i < bounds.length; i += 2) {
      if (bounds[i + 1] - bounds[i] >= left) {
        return within(0, bounds[i] + left);
      }
      left -= bounds[i + 1] - bounds[i];
    }
    return this;
  }

  public Positions plus(Positions other) {
    return other.isEmpty() ? this : combine(other, (mine, theirs) -> mine || theirs);
  }

  public Positions minus(Positions other) {
    return other.isEmpty() ? this : combine(other, (mine, theirs) -> mine && !theirs);
  }

  public Positions intersect(Positions other) {
    return combine(other, (mine, theirs) -> mine && theirs);
  }

  public Positions withoutLastRange() {
    return isEmpty() ? this : within(0, bounds[bounds.length - 2]);
  }

  public int rangeCount() {
    return bounds.length / 2;
  }

  public List<Range> ranges() {
    List<Range> ranges = new ArrayList<>(bounds.length / 2);
    for (int i = 0; i < bounds.length; i += 2) {
      ranges.add(new Range(bounds[i], bounds[i + 1]));
    }
    return ranges;
  }

  public LongStream stream() {
    return ranges().stream().flatMapToLong(range -> LongStream.range(range.first(), range.end()));
  }

  private int boundsUpTo(long position) {
    int found = Arrays.binarySearch(bounds, position);
    return found >= 0 ? found + 1 : -found - 1;
  }

  private interface Rule {
    boolean keeps(boolean inThis, boolean inOther);
  }

  /** Sweeps both lists of bounds. Having passed an odd number of a set's bounds is being in it. */
  private Positions combine(Positions other, Rule rule) {
    long[] result = new long[bounds.length + other.bounds.length];
    int length = 0;
    int i = 0;
    int j = 0;
    while (i < bounds.length || j < other.bounds.length) {
      long mine = i < bounds.length ? bounds[i] : Long.MAX_VALUE;
      long theirs = j < other.bounds.length ? other.bounds[j] : Long.MAX_VALUE;
      i += mine <= theirs ? 1 : 0;
      j += theirs <= mine ? 1 : 0;
      if (rule.keeps(i % 2 == 1, j % 2 == 1) != (length % 2 == 1)) {
        result[length++] = Math.min(mine, theirs);
      }
    }
    return new Positions(Arrays.copyOf(result, length));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Positions that && Arrays.equals(bounds, that.bounds);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bounds);
  }

  @Override
  public String toString() {
    return ranges().stream()
        .map(r -> r.end() - r.first() == 1 ? "" + r.first() : r.first() + "-" + (r.end() - 1))
        .collect(Collectors.joining(","));
  }

  /** Collects ranges that come in order of their first position. */
  public static final class Builder {
    private long[] bounds = new long[2];
    private int length;

    public void add(long position) {
      add(position, position + 1);
    }

    public void add(long first, long end) {
      if (first >= end) {
        return;
      }
      if (length > 0 && first <= bounds[length - 1]) {
        bounds[length - 1] = Math.max(bounds[length - 1], end);
        return;
      }
      if (length == bounds.length) {
        bounds = Arrays.copyOf(bounds, 2 * length);
      }
      bounds[length++] = first;
      bounds[length++] = end;
    }

    public void add(Positions positions) {
      positions.ranges().forEach(range -> add(range.first(), range.end()));
    }

    public Positions build() {
      return length == 0 ? NONE : new Positions(Arrays.copyOf(bounds, length));
    }
  }
}
