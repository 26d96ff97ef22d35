package io.okuri.simulation.world;

import io.okuri.engine.format.CoordinatorCodec;
import io.okuri.engine.format.LeaseCodec;
import io.okuri.engine.format.ManifestCodec;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.manifest.CommitHistory;
import io.okuri.engine.manifest.CommitRecord;
import io.okuri.engine.manifest.CoordinatorRecord;
import io.okuri.engine.manifest.DedupTable;
import io.okuri.engine.manifest.ForwardRecord;
import io.okuri.engine.manifest.ForwardTable;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.transition.HoldTable;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.Positions;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Counts rare paths from the bucket's side, mostly by comparing each manifest with the one before.
 * Nothing that it decodes is used to judge a run.
 */
final class CoverageTracker {
  private final Map<RarePath, Long> counts = new EnumMap<>(RarePath.class);
  private final Map<String, Manifest> heads = new HashMap<>();
  private final Map<String, Long> changers = new HashMap<>();
  private final Map<String, Long> upgraders = new HashMap<>();
  private final Map<String, Integer> leaseFormats = new HashMap<>();
  private final Map<Long, String> uploads = new HashMap<>();
  private final SizeLimits limits;
  private final HistoryRecorder recorder;
  private long largestManifest;
  private Optional<CoordinatorRecord> coordinator = Optional.empty();

  CoverageTracker(SizeLimits limits, HistoryRecorder recorder) {
    this.limits = limits;
    this.recorder = recorder;
  }

  Map<RarePath, Long> counts() {
    return counts;
  }

  /** The node that the bucket names as the coordinator. */
  Optional<String> coordinator() {
    return coordinator.map(CoordinatorRecord::name);
  }

  long largestManifest() {
    return largestManifest;
  }

  /** The newest manifest of a shard, named as its keys are without their slot. */
  Optional<Manifest> head(String shard) {
    return Optional.ofNullable(heads.get(shard));
  }

  void saw(RarePath path) {
    counts.merge(path, 1L, Long::sum);
  }

  void sawIf(boolean happened, RarePath path) {
    if (happened) {
      saw(path);
    }
  }

  void read(String key, boolean found) {
    if (key.endsWith(".lease")) {
      sawIf(found, RarePath.LEASE_CONSULTED);
    } else {
      sawIf(!found && key.startsWith("data/"), RarePath.READ_OF_A_COLLECTED_OBJECT);
    }
  }

  void written(String key, byte[] body, long hash) {
    recorder.mix(hash);
    if (key.endsWith(".lease")) {
      saw(RarePath.LEASE_RENEWED);
      int format = LeaseCodec.decode(key, Bytes.wrap(body)).format();
      Integer earlier = leaseFormats.put(key, format);
      sawIf(earlier != null && earlier < format, RarePath.LEASE_REWRITTEN_IN_FORMAT_2);
    } else if (key.endsWith(".segment")) {
      String earlier = uploads.put(hash, key);
      sawIf(
          earlier != null && !epochOf(earlier).equals(epochOf(key)),
          RarePath.UPLOAD_OVERTAKEN_BY_THE_EPOCH);
    } else if (key.endsWith(".results")) {
      saw(RarePath.RESULTS_UPLOADED);
    } else if (key.equals(CoordinatorRecord.KEY)) {
      CoordinatorRecord next = CoordinatorCodec.decode(Bytes.wrap(body));
      recorder.note(() -> "  " + key + " is now " + next + (next.resigned() ? ", resigned" : ""));
      sawIf(next.resigned(), RarePath.COORDINATOR_RESIGNED);
      sawIf(!next.resigned() && coordinator.isPresent(), RarePath.COORDINATOR_DEPOSED);
      coordinator = Optional.of(next).filter(record -> !record.resigned());
    } else if (key.startsWith(ShardKeys.MANIFESTS)) {
      largestManifest = Math.max(largestManifest, body.length);
      String shard = key.substring(0, key.lastIndexOf('.'));
      Manifest next = ManifestCodec.decode(key, Bytes.wrap(body));
      recorder.note(() -> "  " + key + " is now " + ManifestSummary.of(next));
      Manifest last = heads.put(shard, next);
      compareDefinitions(shard, last == null ? ManifestState.INITIAL : last.state(), next);
      if (last != null) {
        compareFormats(shard, last.state().definition(), next);
        compareHistories(last.history(), next.history());
        compareLanes(last.state(), next.state());
        compareHolds(last.state(), next.state(), next.history().last().writer());
        compareKeys(last.state().keys(), next.state().keys());
        compareRecords(last.state().jobs().records().runs(), next.state().jobs().records().runs());
        compareForwards(last.state(), next);
        compareSharing(last.state(), next.state());
        sawIf(
            next.state().epoch() == last.state().epoch() + 1,
            RarePath.EPOCH_ADVANCED_IN_THE_BACKGROUND);
      }
    }
  }

  private void compareDefinitions(String shard, ManifestState last, Manifest next) {
    QueueDefinition before = last.definition();
    QueueDefinition after = next.state().definition();
    long writer = next.history().last().writer();
    if (isHalfDone(before) && !isHalfDone(after)) {
      sawIf(!Objects.equals(changers.get(shard), writer), RarePath.CHANGE_FINISHED_BY_ANOTHER_NODE);
    } else if (after.revision() > before.revision()) {
      changers.put(shard, writer);
    }
    sawIf(
        before.incarnation() > 0 && after.incarnation() > before.incarnation(),
        RarePath.QUEUE_CREATED_AGAIN);
  }

  private void compareFormats(String shard, QueueDefinition before, Manifest next) {
    QueueDefinition after = next.state().definition();
    long writer = next.history().last().writer();
    if (!after.is(QueueDefinition.Phase.LIVE, before.incarnation())) {
      upgraders.remove(shard);
    } else if (after.settings().format() > before.settings().format()) {
      saw(RarePath.UPGRADED);
      if (after.spreading()) {
        upgraders.put(shard, writer);
      }
    } else if (!after.spreading()) {
      Long upgrader = upgraders.remove(shard);
      sawIf(upgrader != null && upgrader != writer, RarePath.UPGRADE_FINISHED_BY_ANOTHER_NODE);
    }
  }

  private void compareHistories(CommitHistory last, CommitHistory next) {
    sawIf(next.ringSize() > 1 && next.sequence() % next.ringSize() == 0, RarePath.RING_LAPPED);
    sawIf(next.remembersFrom() > last.remembersFrom(), RarePath.WRITER_EVICTED);
  }

  private void compareLanes(ManifestState last, ManifestState next) {
    for (Lane lane : next.lanes()) {
      Lane old = last.lane(lane.id()).orElse(Lane.empty(lane.id()));
      sawIf(lane.successor().isPresent() && old.successor().isEmpty(), RarePath.RUNS_MERGING);
      if (lane.end() > old.end() && lane.kind() == Lane.Kind.DELAY && next.size() == last.size()) {
        sawIf(next.holds().size() < last.holds().size(), RarePath.RETRIES_RELOCATED);
      }
      for (Extent extent : lane.extents()) {
        old.extents().stream()
            .filter(was -> was.first() <= extent.first() && extent.first() < was.end())
            .findFirst()
            .filter(was -> !was.object().equals(extent.object()))
            .ifPresent(was -> saw(rearrangement(was, extent)));
      }
    }
  }

  private void compareSharing(ManifestState last, ManifestState next) {
    for (Lane lane : next.lanes()) {
      Optional<Lane> old = last.lane(lane.id());
      if (lane.kind() == Lane.Kind.KEYED && lane.end() > old.map(Lane::end).orElse(0L)) {
        sawIf(old.isEmpty() && lane.key().isMixed(), RarePath.TENANT_LANES_RAN_OUT);
        sawIf(old.isEmpty() && lane.behindLog(), RarePath.GROUP_LANE_BEHIND_THE_LOG);
        sawIf(
            next.sections().totals().sent() == last.sections().totals().sent(),
            RarePath.OVERDUE_MESSAGES_PROMOTED);
      }
    }
    sawIf(
        next.sections().heldBack().until() > last.sections().heldBack().until(),
        RarePath.HELD_BACK);
    sawIf(
        next.sections().rate().lags().size() > last.sections().rate().lags().size(),
        RarePath.RATE_CLOCK_CAUGHT_UP);
  }

  private static RarePath rearrangement(Extent was, Extent now) {
    if (now.level() > was.level() && now.isShared()) {
      return RarePath.SHARED_PAGE_FOLDED;
    }
    if (now.level() > was.level()) {
      return now.level() > 1 ? RarePath.PAGE_OF_PAGES_FOLDED : RarePath.PAGE_FOLDED;
    }
    if (was.level() > 0) {
      return RarePath.PAGE_UNFOLDED;
    }
    return was.inlineBytes() > 0
        ? RarePath.INLINE_BATCHES_SEALED
        : RarePath.SPARSE_SEGMENTS_COMPACTED;
  }

  private void compareHolds(ManifestState last, ManifestState next, long writer) {
    long charged = 0;
    for (Map.Entry<Hold, Positions> entry : next.holds().entrySet()) {
      Hold hold = entry.getKey();
      charged += HoldTable.charge(hold, entry.getValue(), next.settings().format());
      if (hold.isLeaving()) {
        sawIf(!last.holds().containsKey(hold), RarePath.MARKED_AS_LEAVING);
      } else if (hold.status() instanceof Hold.Claimed
          && hold.status().token() >= last.nextToken()) {
        sawIf(
            hold.hidden().isEmpty() && hold.group() != DeliveryMetadata.NO_GROUP,
            RarePath.GROUP_FENCED);
        sawIf(
            hold.attempts() > 1 && wasClaimed(last, hold.lane(), entry.getValue().first()),
            RarePath.CLAIM_TAKEN_OVER);
      }
    }
    sawIf(charged >= limits.claimBytes(), RarePath.CLAIMS_AT_THEIR_CAP);
    for (Hold hold : last.holds().keySet()) {
      sawIf(
          hold.status() instanceof Hold.Leaving mark
              && mark.holder().writer() != writer
              && next.size() > 0
              && !next.holds().containsKey(hold),
          RarePath.MOVE_FINISHED_BY_ANOTHER_NODE);
    }
  }

  private void compareForwards(ManifestState last, Manifest next) {
    ForwardTable forwards = next.state().sections().forwards();
    CommitRecord commit = next.history().last();
    boolean byAnother =
        coordinator.filter(named -> !named.name().equals(commit.name())).isPresent();
    List<ForwardRecord> decided =
        forwards.records().stream().filter(record -> record.token() >= last.nextToken()).toList();
    for (ForwardRecord forward : decided) {
      boolean own = forward.node() == commit.writer();
      saw(own ? RarePath.FORWARD_COMMITTED_BY_ITS_OWN_NODE : RarePath.FORWARDED);
      sawIf(!own && byAnother, RarePath.DEPOSED_COORDINATOR_COMMITTED);
    }
    sawIf(
        decided.isEmpty() && byAnother && !forwards.records().isEmpty(),
        RarePath.DIRECT_WRITE_BESIDE_A_COORDINATOR);
    sawIf(
        forwards.remembersFrom() > last.sections().forwards().remembersFrom(),
        RarePath.FORWARD_RECORD_DROPPED);
  }

  private void compareKeys(DedupTable last, DedupTable next) {
    if (!last.runs().containsAll(next.runs())) {
      saw(
          next.runs().size() > last.runs().size()
              ? RarePath.KEYS_SPILLED
              : RarePath.KEY_RUNS_MERGED);
    }
  }

  private void compareRecords(List<JobRecordRun> last, List<JobRecordRun> next) {
    if (!new HashSet<>(last).containsAll(next)) {
      saw(
          next.size() > last.size()
              ? RarePath.JOB_RECORDS_SPILLED
              : RarePath.JOB_RECORD_RUNS_MERGED);
    }
  }

  private static boolean wasClaimed(ManifestState state, long lane, long position) {
    return state.holds().entrySet().stream()
        .anyMatch(
            held ->
                held.getKey().lane() == lane
                    && held.getKey().status() instanceof Hold.Claimed
                    && held.getValue().contains(position));
  }

  private static boolean isHalfDone(QueueDefinition definition) {
    return definition.spreading() || definition.phase() == QueueDefinition.Phase.DELETING;
  }

  private static String epochOf(String key) {
    return key.substring(0, key.lastIndexOf('-'));
  }
}
