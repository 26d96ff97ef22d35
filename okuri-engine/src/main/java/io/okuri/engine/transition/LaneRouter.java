package io.okuri.engine.transition;

import static java.util.Objects.requireNonNull;

import io.okuri.DamagedObjectException;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.lane.Ordering;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Divides a new segment's messages among a shard's lanes, by their keys.
 *
 * <p>A key that has a lane adds to it. A tenant gets one while many are free. As they run out, it
 * takes a larger and larger part of a batch to be sure of one, and a smaller part has a chance in
 * proportion. So the last lanes go to the floods, and nothing is remembered of anyone else. A FIFO
 * group needs that much luck from the start, and a backlog in the log.
 */
final class LaneRouter {
  /** The part that is sure of a lane doubles this often before the last lane is taken. */
  private static final int DOUBLINGS = 16;

  private final ManifestDraft draft;
  private final boolean fifo;
  private final int count;
  private final ExtentSummary summary;
  private final Extent.Content content;

  /** Takes a segment of {@code count} entries. */
  LaneRouter(ManifestDraft draft, int count, ExtentSummary summary, Extent.Content content) {
    this.draft = draft;
    this.fifo = draft.definition().ordering() == Ordering.BY_GROUP;
    this.count = count;
    this.summary = summary;
    this.content = content;
  }

  /** Which entries went to one lane, and the position of the first. */
  record Share(Positions entries, long first) {}

  /** The key of the delay lanes for some key's messages. */
  static LaneKey delayKey(ManifestDraft draft, LaneKey key) {
    return draft.hasFormat2() ? key.mixed() : LaneKey.DEFAULT;
  }

  /** Adds entries that are in order of due time to delay lanes. */
  Map<LaneKey, Share> addDelayed(Map<LaneKey, Positions> parts) {
    return add(
        parts,
        (key, size) -> delayKey(draft, key),
        (key, size) ->
            draft
                .delayLaneBefore(key, summary)
                .orElseGet(() -> draft.newLane(Lane.Kind.DELAY, key)));
  }

  /** Adds entries to the log and the keyed lanes. */
  Map<LaneKey, Share> addDue(Map<LaneKey, Positions> parts) {
    Map<LaneKey, Long> ids = new HashMap<>();
    draft.lanes().stream()
        .filter(lane -> !lane.isDelayLane())
        .forEach(lane -> ids.put(lane.key(), lane.id()));
    Set<LaneKey> own = new HashSet<>(ids.keySet());
    own.removeIf(key -> !key.isOfOneGroup());
    return add(
        parts,
        (key, size) -> {
          if (!draft.hasFormat2()) {
            return LaneKey.DEFAULT;
          } else if (!key.isOfOneGroup() || own.contains(key)) {
            return key;
          } else if (winsLane(key, size, own.size())
              || passesBacklog(ids.get(key.mixed()), own.size())) {
            own.add(key);
            return key;
          }
          return fifo ? LaneKey.DEFAULT : key.mixed();
        },
        (key, size) -> {
          Long id = ids.get(key);
          Lane lane =
              id != null ? draft.lane(id) : draft.newLane(Lane.Kind.KEYED, key).withBehindLog(fifo);
          return fifo && lane.kind() == Lane.Kind.KEYED ? withRoomInBlock(lane, size) : lane;
        });
  }

  private Map<LaneKey, Share> add(
      Map<LaneKey, Positions> parts,
      BiFunction<LaneKey, Long, LaneKey> routeOf,
      BiFunction<LaneKey, Long, Lane> laneFor) {
    Map<LaneKey, List<LaneKey>> routes = new LinkedHashMap<>();
    parts.entrySet().stream()
        .filter(part -> !part.getValue().isEmpty())
        .sorted(Comparator.comparingLong(part -> -part.getValue().size()))
        .forEachOrdered(
            part ->
                routes
                    .computeIfAbsent(
                        routeOf.apply(part.getKey(), part.getValue().size()),
                        key -> new ArrayList<>())
                    .add(part.getKey()));
    boolean split = routes.size() > 1;
    List<EncodedRecord> inline =
        split && content instanceof Extent.Inline small ? recordsOf(small) : List.of();
    Map<LaneKey, Share> shares = new LinkedHashMap<>();
    routes.forEach(
        (key, members) -> {
          Positions entries =
              Positions.union(
                  members.stream().map(member -> requireNonNull(parts.get(member))).toList());
          Lane lane = laneFor.apply(key, entries.size());
          shares.put(key, new Share(entries, lane.end()));
          draft.put(
              inline.isEmpty()
                  ? withShare(lane, entries, members, split)
                  : withCopy(lane, entries, inline));
        });
    return shares;
  }

  private Lane withShare(Lane lane, Positions entries, List<LaneKey> members, boolean split) {
    return lane.append(
        count,
        Positions.range(0, count).minus(entries),
        split
            ? summary.withGroups(fifo ? members.stream().map(LaneKey::group).toList() : List.of())
            : summary,
        split && content instanceof Extent.Segment segment ? segment.asShared() : content);
  }

  /** A segment inside the manifest cannot be named twice, so each lane gets one of its own. */
  private Lane withCopy(Lane lane, Positions entries, List<EncodedRecord> all) {
    SegmentCodec.Encoded copy =
        SegmentCodec.encode(entries.stream().mapToObj(entry -> all.get((int) entry)).toList());
    // The queue's own delay and expiry are in no index.
    ExtentSummary part =
        copy.summary().anyHidden().isEmpty() && !summary.allHidden().isEmpty()
            ? copy.summary().hiddenIn(summary.allHidden())
            : copy.summary();
    return lane.append(
        entries.size(),
        Positions.NONE,
        part.expiringByDefault(summary.expiry().byDefault()),
        copy.inline());
  }

  private List<EncodedRecord> recordsOf(Extent.Inline small) {
    List<EncodedRecord> records = SegmentCodec.salvage("a batch", small.segment()).intact();
    if (records.size() != count) {
      throw new DamagedObjectException("a batch", "a message's checksum does not match");
    }
    return records;
  }

  private boolean winsLane(LaneKey key, long size, int taken) {
    SizeLimits limits = draft.limits();
    int free = limits.ownLanes() / 2;
    boolean worthIt =
        !fifo
            || (draft.log().fresh().size() + count >= limits.backlog()
                && size * limits.ownLanes() >= count);
    if (!worthIt || taken >= limits.ownLanes()) {
      return false;
    }
    long sure =
        Math.max(
            1L << (Math.max(0, taken - free) * DOUBLINGS / free), fifo ? limits.backlog() / 4 : 1);
    // A transition may not use randomness, so this hashes a count that every batch moves on.
    long draw = (key.group() + draft.sections().totals().sent()) * 0x9E3779B97F4A7C15L;
    return (draw >>> Integer.SIZE) % sure < size;
  }

  /**
   * Whether a small batch's tenants get spare lanes, because the shared lane has a backlog. Floods
   * come in large batches, so these are probably not flooding.
   */
  private boolean passesBacklog(@Nullable Long mixedLane, int taken) {
    SizeLimits limits = draft.limits();
    return mixedLane != null
        && count <= limits.spareLanes()
        && taken < limits.ownLanes() + limits.spareLanes()
        && draft.lane(mixedLane).fresh().size() >= limits.backlog();
  }

  /**
   * Takes a new block of the log's positions for a group's lane, if so many do not fit in its last.
   */
  private Lane withRoomInBlock(Lane lane, long size) {
    if (lane.end() + size <= endOfBlock(lane.end())) {
      return lane;
    }
    long first = endOfBlock(draft.log().end());
    draft.put(draft.log().skipTo(endOfBlock(first + size)));
    return lane.skipTo(first);
  }

  private static long endOfBlock(long position) {
    return (position + Lane.BLOCK - 1) / Lane.BLOCK * Lane.BLOCK;
  }
}
