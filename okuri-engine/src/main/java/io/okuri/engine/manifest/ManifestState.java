package io.okuri.engine.manifest;

import io.okuri.QueueSettings;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.hold.RateWindow;
import io.okuri.engine.jobstate.JobSections;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * All that a manifest says about its queue. Transitions change this, and leave the {@link
 * CommitHistory} to the committer.
 *
 * @param epoch fences uploads: only those of this epoch or the one before may be added
 * @param nextToken the next number to give to a claim or a delay lane
 * @param lanes in order of id, so the log comes first
 */
public record ManifestState(
    QueueDefinition definition,
    long epoch,
    long nextToken,
    List<Lane> lanes,
    Map<Hold, Positions> holds,
    DedupTable keys,
    List<QuarantineEntry> quarantine,
    ManifestSections sections) {

  /** The state of a shard that has no manifest yet. */
  public static final ManifestState INITIAL =
      new ManifestState(
          QueueDefinition.NONE,
          0,
          1,
          List.of(Lane.emptyLog()),
          Map.of(),
          DedupTable.NONE,
          List.of(),
          ManifestSections.NONE);

  public ManifestState {
    lanes = List.copyOf(lanes);
    holds = Collections.unmodifiableMap(new LinkedHashMap<>(holds));
    quarantine = List.copyOf(quarantine);
  }

  public Lane log() {
    return lanes.get(0);
  }

  public Optional<Lane> lane(long id) {
    return lanes.stream().filter(lane -> lane.id() == id).findFirst();
  }

  /** The positions of a lane that are under a hold of some kind. */
  public Positions held(long lane, Predicate<Hold> kind) {
    return Positions.union(
        holds.entrySet().stream()
            .filter(entry -> entry.getKey().lane() == lane && kind.test(entry.getKey()))
            .map(Map.Entry::getValue)
            .toList());
  }

  public Positions unsettled(Lane lane) {
    return lane.fresh().plus(held(lane.id(), hold -> true));
  }

  /** As {@link #unsettled(Lane)} for each lane's id, in one pass over the holds. */
  public Map<Long, Positions> unsettledByLane() {
    Map<Long, List<Positions>> held = new HashMap<>();
    holds.forEach(
        (hold, some) -> held.computeIfAbsent(hold.lane(), id -> new ArrayList<>()).add(some));
    Map<Long, Positions> unsettled = new HashMap<>();
    for (Lane lane : lanes) {
      unsettled.put(
          lane.id(), lane.fresh().plus(Positions.union(held.getOrDefault(lane.id(), List.of()))));
    }
    return unsettled;
  }

  /** Whether it has any lane that format 1 could not, so that lanes may share objects. */
  public boolean hasKeyedLanes() {
    return lanes.stream().anyMatch(lane -> !lane.key().equals(LaneKey.DEFAULT));
  }

  /** The purge watermark: the position of the log below which everything is settled. */
  public long watermark() {
    Positions unsettled = unsettled(log());
    return unsettled.isEmpty() ? log().end() : unsettled.first();
  }

  public boolean isQuarantined(ObjectId object) {
    return quarantine.stream().anyMatch(entry -> entry.object().equals(object));
  }

  /** While a salvage is unfinished, the last epoch whose segments it has to copy. */
  public Optional<Long> salvagingThrough() {
    return quarantine.stream()
        .filter(QuarantineEntry::isLostManifest)
        .map(entry -> entry.object().epoch())
        .findAny();
  }

  public QueueSettings settings() {
    return definition.settings();
  }

  public JobSections jobs() {
    return sections.jobs();
  }

  /** How many messages are unsettled. */
  public long size() {
    return Stream.concat(lanes.stream().map(Lane::fresh), holds.values().stream())
        .mapToLong(Positions::size)
        .sum();
  }

  /** The next time at which a message may become ready without any commit. */
  public Optional<Instant> nextDue(Instant now) {
    if (sections.heldBack().contains(now)) {
      return Optional.of(sections.heldBack().end());
    }
    Optional<Instant> room =
        settings()
            .rate()
            .flatMap(rate -> sections.rate().at(rate, now, RateWindow.ANY_WRITER).nextRoom());
    if (room.isPresent()) {
      return room;
    }
    return Stream.of(
            holds.keySet().stream().map(Hold::hidden),
            lanes.stream().filter(lane -> !lane.fresh().isEmpty()).map(Lane::notDue),
            lanes.stream()
                .filter(lane -> !lane.isDelayLane())
                .flatMap(lane -> lane.extents().stream())
                .map(extent -> extent.summary().allHidden()),
            jobs().schedules().stream()
                .filter(schedule -> !schedule.paused())
                .map(schedule -> TimeWindow.before(schedule.cursor().next())))
        .flatMap(windows -> windows)
        .filter(window -> window.contains(now))
        .map(TimeWindow::end)
        .min(Comparator.naturalOrder());
  }
}
