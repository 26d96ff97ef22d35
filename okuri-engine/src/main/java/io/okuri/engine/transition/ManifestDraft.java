package io.okuri.engine.transition;

import static java.util.Objects.requireNonNull;

import io.okuri.DamagedObjectException;
import io.okuri.QueueSettings;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.hold.LaneRotation;
import io.okuri.engine.hold.RateWindow;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.jobstate.JobRecords;
import io.okuri.engine.jobstate.JobSections;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.manifest.DedupTable;
import io.okuri.engine.manifest.ForwardRecord;
import io.okuri.engine.manifest.ForwardTable;
import io.okuri.engine.manifest.ManifestSections;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.QuarantineEntry;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.manifest.Totals;
import io.okuri.engine.read.LiveHolds;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.value.Formats;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The next state of a shard, while the transitions of one commit are applied to it. */
public final class ManifestDraft {
  private final LoadedObjectReader reader;
  private final SizeLimits limits;
  private final Instant now;
  private final long writer;

  private final Map<Long, Lane> lanes = new TreeMap<>();
  private final HoldTable holds;
  private final List<QuarantineEntry> quarantine;
  private final List<ObjectId> dropped = new ArrayList<>();
  private final Set<ObjectId> droppedShares = new LinkedHashSet<>();
  private QueueDefinition definition;
  private DedupTable keys;
  private ManifestSections sections;
  private long epoch;
  private long nextToken;
  private int changes;
  private long deadLettered;

  /**
   * A finished draft.
   *
   * @param dropped the objects that may be deleted once {@code state} is committed
   */
  public record Outcome(ManifestState state, List<ObjectId> dropped) {}

  public ManifestDraft(
      ManifestState base, LoadedObjectReader reader, SizeLimits limits, Instant now, long writer) {
    this.reader = reader;
    this.limits = limits;
    this.now = now;
    this.writer = writer;
    this.keys = base.keys();
    this.sections = base.sections();
    this.definition = base.definition();
    this.epoch = base.epoch();
    this.nextToken = base.nextToken();
    this.holds = new HoldTable(base.holds(), base.settings().format(), now);
    this.quarantine = new ArrayList<>(base.quarantine());
    base.lanes().forEach(lane -> lanes.put(lane.id(), lane));
  }

  /** A separate draft that starts from where this one is. */
  public ManifestDraft fork() {
    return new ManifestDraft(state(), reader, limits, now, writer);
  }

  /** Grows with every change, and is zero while there is nothing to commit. */
  public int changes() {
    return changes + holds.changes();
  }

  /** How many messages this draft has marked as dead letters. */
  public long deadLettered() {
    return deadLettered;
  }

  /** Whether the holds have left room for one that is not a take-over. */
  public boolean hasRoomForNewClaim() {
    return holds.fits(Positions.of(0), claimBytes());
  }

  /** Drops what is settled or has expired, and gives the result. */
  public Outcome finish() {
    remember(keys.liveAt(now));
    sections = sections.with(forwards().withoutLongExpired(now));
    if (!sections.heldBack().contains(now)) {
      sections = sections.heldBackIn(TimeWindow.NEVER);
    }
    if (settings().rate().isEmpty()) {
      sections = sections.with(RateWindow.NONE);
    }
    ManifestState untidy = state();
    Set<Long> written = Lane.successors(untidy.lanes());
    Map<Long, Positions> unsettled = untidy.unsettledByLane();
    dropExpiredRecords();
    put(
        jobs()
            .with(jobs().cancelled().within(holds.asMap()))
            .with(jobs().errors().within(unsettled)));
    for (Lane lane : untidy.lanes()) {
      List<Extent> kept = new ArrayList<>();
      for (Extent extent : lane.extents()) {
        if (extent.share(requireNonNull(unsettled.get(lane.id()))).isEmpty()) {
          drop(extent);
        } else {
          kept.add(extent);
        }
      }
      if (kept.isEmpty() && !lane.isPermanent() && !written.contains(lane.id())) {
        lanes.remove(lane.id());
      } else {
        lanes.put(lane.id(), lane.withExtents(kept));
      }
    }
    if (lanes.values().stream().allMatch(lane -> lane.key().equals(LaneKey.DEFAULT))) {
      sections = sections.with(LaneRotation.NONE);
    }
    dropLastShares();
    dropped.removeIf(untidy::isQuarantined);
    return new Outcome(state(), List.copyOf(dropped));
  }

  /** A page may list any shared object, so while there is one they are left to a sweep. */
  private void dropLastShares() {
    if (!droppedShares.isEmpty()) {
      List<Extent> left = lanes.values().stream().flatMap(lane -> lane.extents().stream()).toList();
      if (left.stream().allMatch(extent -> extent.level() == 0)) {
        left.forEach(extent -> extent.object().ifPresent(droppedShares::remove));
        dropped.addAll(droppedShares);
      }
    }
  }

  ManifestState state() {
    return new ManifestState(
        definition, epoch, nextToken, lanes(), holds.asMap(), keys, quarantine, sections);
  }

  public LoadedObjectReader reader() {
    return reader;
  }

  public SizeLimits limits() {
    return limits;
  }

  public Instant now() {
    return now;
  }

  QueueDefinition definition() {
    return definition;
  }

  QueueSettings settings() {
    return definition.settings();
  }

  /** Who is making this commit. */
  long writer() {
    return writer;
  }

  void define(QueueDefinition next) {
    changes += next.equals(definition) ? 0 : 1;
    definition = next;
  }

  boolean hasFormat2() {
    return Formats.hasV2(settings());
  }

  ManifestSections sections() {
    return sections;
  }

  void put(ManifestSections next) {
    changes += next.equals(sections) ? 0 : 1;
    sections = next;
  }

  JobSections jobs() {
    return sections.jobs();
  }

  void put(JobSections next) {
    List<JobRecordRun> runs = jobs().records().runs();
    if (!runs.equals(next.records().runs())) {
      Set<JobRecordRun> kept = new HashSet<>(next.records().runs());
      runs.stream().filter(run -> !kept.contains(run)).forEach(run -> drop(run.object()));
    }
    put(sections.with(next));
  }

  void put(JobRecords next) {
    put(jobs().with(next));
  }

  void dropExpiredRecords() {
    put(jobs().records().keptAt(now, settings().keep()));
  }

  /** Adds to the totals what has just been changed, if the shard's format keeps them. */
  void count(Totals more) {
    deadLettered += more.deadLettered();
    if (hasFormat2()) {
      sections = sections.with(sections.totals().plus(more));
    }
  }

  /** The last period's deliveries, if the queue has a rate. */
  Optional<RateWindow.View> rate() {
    return settings().rate().map(rate -> sections.rate().at(rate, now, writer));
  }

  ForwardTable forwards() {
    return sections.forwards();
  }

  void record(ForwardRecord decided) {
    sections = sections.with(forwards().liveAt(now).plus(decided, limits.forwardBytes()));
    changes++;
  }

  /** How much may ride inside the manifest. */
  int inlineBytes() {
    return forwards().records().isEmpty() ? limits.inlineBytes() : limits.fleetInlineBytes();
  }

  /** A bound on how many messages claims could have, found without reading anything. */
  public long readyAtMost() {
    return lanes.values().stream()
            .filter(lane -> !lane.isDelayLane() || !lane.notDue().contains(now))
            .mapToLong(lane -> lane.fresh().size())
            .sum()
        + holds.exposed().stream().mapToLong(hold -> holds.positionsOf(hold).size()).sum();
  }

  long epoch() {
    return epoch;
  }

  void advanceEpoch(int steps) {
    epoch += steps;
    changes++;
  }

  /** Whether an upload may be added. An older one may already have been swept. */
  boolean admits(ObjectId upload) {
    return upload.epoch() >= epoch - 1;
  }

  long nextToken() {
    return nextToken;
  }

  long newToken() {
    changes++;
    return nextToken++;
  }

  HoldTable holds() {
    return holds;
  }

  /** See {@link LiveHolds}. */
  Set<Hold> liveAmong(Collection<Hold> some) {
    return LiveHolds.among(some, settings().format(), now, reader);
  }

  /** What holds may fill. Blocked FIFO groups leave gaps in the log, which share this room. */
  int claimBytes() {
    long left = limits.claimBytes() - HoldTable.gapBytes(log().fresh());
    return (int) Math.max(left, limits.claimBytes() / 8);
  }

  DedupTable keys() {
    return keys;
  }

  void remember(DedupTable next) {
    keys.runs().stream()
        .filter(run -> !next.runs().contains(run))
        .forEach(run -> drop(run.object()));
    changes += next.equals(keys) ? 0 : 1;
    keys = next;
  }

  /** Has an object deleted after this commit, which no longer names it. */
  void drop(ObjectId object) {
    dropped.add(object);
  }

  /** The same for an extent's object, unless another extent still names that. */
  void drop(Extent extent) {
    extent.object().ifPresent(extent.isShared() ? droppedShares::add : dropped::add);
  }

  List<Lane> lanes() {
    return List.copyOf(lanes.values());
  }

  public Optional<Lane> findLane(long id) {
    return Optional.ofNullable(lanes.get(id));
  }

  public Lane lane(long id) {
    return findLane(id).orElseThrow();
  }

  Lane log() {
    return lanes.values().iterator().next();
  }

  void put(Lane lane) {
    lanes.put(lane.id(), hasFormat2() ? lane : lane.inFormat1());
    changes++;
  }

  /** An empty lane, which the caller adds to and puts. */
  Lane newLane(Lane.Kind kind, LaneKey key) {
    return Lane.empty(newToken(), kind, key);
  }

  List<Lane> delayLanes(LaneKey key) {
    return lanes.values().stream()
        .filter(lane -> lane.isDelayLane() && lane.key().equals(key))
        .toList();
  }

  /** The delay lane, if there is one, that best stays in order with these messages added to it. */
  Optional<Lane> delayLaneBefore(LaneKey key, ExtentSummary added) {
    return Lane.idleDelayLanes(delayLanes(key)).stream()
        .filter(run -> run.lastDue() <= added.allHidden().until())
        .max(Comparator.comparingLong(Lane::lastDue));
  }

  /**
   * Brings back into the manifest the extents of the pages that hold some positions, so that each
   * segment can be dropped once it is settled. Stops at a damaged page, and gives its span.
   *
   * <p>FIFO claims can reach into any number of pages, so this also stops when the manifest lists
   * enough. What is settled inside a page is left to the collector. So is all of a shared page,
   * whose segments other lanes' pages list too.
   */
  Positions unfoldAround(long laneId, Positions positions) {
    int index = 0;
    while (index < lane(laneId).extents().size()) {
      Lane lane = lane(laneId);
      Extent extent = lane.extents().get(index);
      if (extent.level() == 0 || extent.isShared() || extent.share(positions).isEmpty()) {
        index++;
        continue;
      }
      if (listsEnoughObjects()) {
        break;
      }
      try {
        put(lane.splice(index, index + 1, reader.page(extent)));
      } catch (DamagedObjectException alreadyReported) {
        return extent.span();
      }
      drop(extent);
    }
    return Positions.NONE;
  }

  /** Whether only sends may add more objects to the manifest, until some are folded. */
  boolean listsEnoughObjects() {
    return Lane.objectCountOf(lanes()) > limits.unfoldObjects(lanes());
  }

  /** Settles positions, whatever their standing, and counts those that were not settled yet. */
  long discard(long laneId, Positions positions) {
    Lane lane = lane(laneId);
    Positions fresh = lane.fresh().intersect(positions);
    if (!fresh.isEmpty()) {
      put(lane.without(fresh));
    }
    long count = fresh.size();
    for (Map.Entry<Hold, Positions> held : holds.sharesOf(laneId, positions).entrySet()) {
      holds.remove(held.getKey(), held.getValue());
      count += held.getValue().size();
    }
    return count;
  }

  void quarantine(QuarantineEntry entry) {
    quarantine.add(entry);
    changes++;
  }

  void clearQuarantine(Predicate<QuarantineEntry> which) {
    changes += quarantine.removeIf(which) ? 1 : 0;
  }
}
