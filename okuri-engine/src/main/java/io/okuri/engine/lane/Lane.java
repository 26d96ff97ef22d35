package io.okuri.engine.lane;

import io.okuri.engine.value.IdRange;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A sequence of messages, each at a position that is never used again. Its {@link Kind} says in
 * which order.
 *
 * <p>A position is <em>fresh</em> until it is first claimed, then under a {@link
 * io.okuri.engine.hold.Hold}, and <em>settled</em> once it is neither. It never comes back from
 * being settled.
 *
 * @param behindLog in a FIFO queue, whether the log may still have earlier messages of its group
 * @param end the position that the next message will get
 * @param notDue when no fresh message is due, so that a claim need read nothing of this lane
 * @param successor the delay lane that its fresh messages are being merged into
 * @param extents where the unsettled messages are, in order of position
 */
public record Lane(
    long id,
    Kind kind,
    LaneKey key,
    boolean behindLog,
    long end,
    Positions fresh,
    TimeWindow notDue,
    OptionalLong successor,
    List<Extent> extents) {
  /** What a lane is for. */
  public enum Kind {
    /** Messages in order of sending. A shard always has exactly one. */
    LOG,
    /** Delayed messages and retries, in order of due time. It goes when it is empty. */
    DELAY,
    /** As the log, for another key than the default. It goes when it is empty. */
    KEYED
  }

  /**
   * A FIFO group's lane takes its positions from the log's, in blocks of this many. So a group's
   * sequence numbers rise whichever lane its messages are in.
   */
  public static final long BLOCK = 1 << 16;

  public static final long LOG_ID = 0;

  public Lane {
    extents = List.copyOf(extents);
  }

  public static Lane emptyLog() {
    return empty(LOG_ID);
  }

  /** Whether the manifest lists it even when it has no messages. */
  public boolean isPermanent() {
    return kind == Kind.LOG;
  }

  public boolean isDelayLane() {
    return kind == Kind.DELAY;
  }

  /** The log, or a delay lane with the default key, which are all that format 1 has. */
  public static Lane empty(long id) {
    return empty(id, id == LOG_ID ? Kind.LOG : Kind.DELAY, LaneKey.DEFAULT);
  }

  public static Lane empty(long id, Kind kind, LaneKey key) {
    return new Lane(
        id, kind, key, false, 0, Positions.NONE, TimeWindow.NEVER, OptionalLong.empty(), List.of());
  }

  /** The delay lanes that no merge is reading or writing, and so that may be added to or merged. */
  public static List<Lane> idleDelayLanes(List<Lane> lanes) {
    Set<Long> written = successors(lanes);
    return lanes.stream()
        .filter(
            lane ->
                lane.kind() == Kind.DELAY && lane.successor.isEmpty() && !written.contains(lane.id))
        .toList();
  }

  public static Set<Long> successors(List<Lane> lanes) {
    return lanes.stream()
        .flatMap(lane -> lane.successor.stream().boxed())
        .collect(Collectors.toSet());
  }

  /** Without some fresh positions. A lane that has none left has no part in a merge. */
  public Lane without(Positions taken) {
    Positions left = fresh.minus(taken);
    return with(end, left, notDue, left.isEmpty() ? OptionalLong.empty() : successor, extents);
  }

  public Lane notDueIn(TimeWindow window) {
    return with(end, fresh, window, successor, extents);
  }

  public Lane withBehindLog(boolean behind) {
    return new Lane(id, kind, key, behind, end, fresh, notDue, successor, extents);
  }

  /** Leaves the positions before {@code next} unused. */
  public Lane skipTo(long next) {
    return with(next, fresh, notDue, successor, extents);
  }

  public Lane mergingInto(long run) {
    return with(end, fresh, notDue, OptionalLong.of(run), extents);
  }

  public Lane withExtents(List<Extent> replacement) {
    return with(end, fresh, notDue, successor, replacement);
  }

  /** Without the ranges of ids, which format 1 does not store. */
  public Lane inFormat1() {
    List<Extent> plain = new ArrayList<>(extents);
    plain.replaceAll(
        e ->
            e.summary().ids().equals(IdRange.ANY)
                ? e
                : new Extent(
                    e.first(),
                    e.end(),
                    e.omitted(),
                    e.summary().withIds(IdRange.ANY),
                    e.content()));
    return withExtents(plain);
  }

  /** Puts {@code replacement} where the extents from index {@code from} up to {@code to} were. */
  public Lane splice(int from, int to, List<Extent> replacement) {
    List<Extent> spliced = new ArrayList<>(extents.subList(0, from));
    spliced.addAll(replacement);
    spliced.addAll(extents.subList(to, extents.size()));
    return withExtents(spliced);
  }

  /** Adds a segment of {@code count} messages as fresh ones, but for those that are omitted. */
  public Lane append(long count, Positions omitted, ExtentSummary summary, Extent.Content content) {
    Extent extent = new Extent(end, end + count - omitted.size(), omitted, summary, content);
    List<Extent> longer = new ArrayList<>(extents);
    longer.add(extent);
    return with(
        extent.end(),
        fresh.plus(extent.span()),
        fresh.isEmpty() ? summary.allHidden() : notDue.intersect(summary.allHidden()),
        successor,
        longer);
  }

  /** No fresh message is due later than this clock reading. */
  public long lastDue() {
    return fresh.isEmpty()
        ? Long.MIN_VALUE
        : extents.get(extents.size() - 1).summary().anyHidden().until();
  }

  public int inlineBytes() {
    return extents.stream().mapToInt(Extent::inlineBytes).sum();
  }

  /** How many of its extents are objects of their own. */
  public int objectCount() {
    return (int) extents.stream().filter(extent -> extent.inlineBytes() == 0).count();
  }

  private Lane with(
      long end, Positions fresh, TimeWindow notDue, OptionalLong successor, List<Extent> extents) {
    return new Lane(id, kind, key, behindLog, end, fresh, notDue, successor, extents);
  }

  public static int inlineBytesOf(List<Lane> lanes) {
    return lanes.stream().mapToInt(Lane::inlineBytes).sum();
  }

  public static int objectCountOf(List<Lane> lanes) {
    return lanes.stream().mapToInt(Lane::objectCount).sum();
  }
}
