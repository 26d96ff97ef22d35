package io.okuri.engine.transition;

import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.read.IndexEntries;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.value.Positions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * How many more messages each tenant may have in flight. Holds do not name tenants, which would
 * take one for each. So a lane's key tells them, or in a mixed lane the index does.
 */
final class TenantLimit {
  /** How many messages of a lane a claim passes over, to find a tenant that is under the limit. */
  static final int LOOK_AHEAD = 1 << 14;

  private final ManifestDraft draft;
  private final long max;
  private final Map<Long, Long> counts = new HashMap<>();

  /** Messages in flight whose index cannot be read. They may be anyone's, so they count for all. */
  private long unknown;

  TenantLimit(ManifestDraft draft, InFlight inFlight) {
    this.draft = draft;
    this.max =
        draft.settings().maxInFlightPerTenant().stream()
            .asLongStream()
            .findAny()
            .orElse(Long.MAX_VALUE);
    if (max < Long.MAX_VALUE) {
      draft.lanes().stream()
          .filter(lane -> lane.key().isOfOneGroup())
          .forEach(lane -> counts.merge(lane.key().group(), inFlight.in(lane), Long::sum));
      LoadedObjectReader.forEach(
          inFlight.positions(this::needsIndex).entrySet(),
          held -> count(draft.lane(held.getKey()), held.getValue()));
    }
  }

  /** Whether only its index can tell which of a lane's messages may go. */
  boolean needsIndex(Lane lane) {
    return max < Long.MAX_VALUE && lane.key().isMixed();
  }

  /** At most how many more of a key's messages may go. */
  long room(LaneKey key) {
    return key.isOfOneGroup() ? roomOf(key.group()) : Long.MAX_VALUE;
  }

  /** Accepts a lane's entries in turn, for as long as their tenants would stay within the limit. */
  Predicate<IndexEntry> filter(Lane lane) {
    Map<Long, Long> accepted = new HashMap<>();
    return entry ->
        max == Long.MAX_VALUE
            || lane.key().group() == DeliveryMetadata.NO_GROUP
            || accepted.merge(entry.metadata().group(), 1L, Long::sum)
                <= roomOf(entry.metadata().group());
  }

  /** Those of some positions that may go together. */
  Positions admit(Lane lane, Positions positions) {
    if (!needsIndex(lane)) {
      return positions.take(room(lane.key()));
    }
    Positions.Builder admitted = new Positions.Builder();
    Predicate<IndexEntry> filter = filter(lane);
    IndexEntries.at(lane, positions, draft.reader())
        .forEach(
            entry ->
                admitted.add(entry.position(), entry.position() + (filter.test(entry) ? 1 : 0)));
    return admitted.build();
  }

  void count(Lane lane, Positions claimed) {
    if (needsIndex(lane)) {
      List<IndexEntry> entries = IndexEntries.at(lane, claimed, draft.reader());
      entries.forEach(entry -> counts.merge(entry.metadata().group(), 1L, Long::sum));
      unknown += claimed.size() - entries.size();
    } else if (lane.key().isOfOneGroup()) {
      counts.merge(lane.key().group(), claimed.size(), Long::sum);
    }
  }

  private long roomOf(long tenant) {
    return Math.max(0, max - unknown - counts.getOrDefault(tenant, 0L));
  }
}
