package io.okuri.engine.maintenance;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.engine.commit.GroupCommitter;
import io.okuri.engine.commit.ShardContext;
import io.okuri.engine.context.BackgroundWork;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.jobstate.JobRecords;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.QuarantineEntry;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.read.ExtentWalk;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.ShardCursor;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.storage.ShardObjects;
import io.okuri.engine.transition.MaintenanceTransitions;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Deletes the objects of a shard that no manifest will ever need.
 *
 * <p>An upload is never judged by its age, because a fast clock would then delete one that is about
 * to be committed. A commit at epoch E adds only uploads of E or E - 1. So one of E - 2 or earlier
 * that a manifest of epoch E does not reach is unreachable for good.
 */
public final class GarbageCollector {
  /** The time from a commit to a sweep, and the least that an epoch lasts in the background. */
  static final Duration INTERVAL = Duration.ofMinutes(5);

  private static final int SEGMENTS_A_STEP = 1024;

  private final NodeContext node;
  private final ManifestStore manifests;
  private final ShardObjects objects;
  private final GroupCommitter committer;
  private final BackgroundWork background;
  private final EventLoop loop;
  private final CoalescingTimer alarm;
  private long watchedEpoch = -1;
  private MonotonicTime watchedSince;

  public GarbageCollector(ShardContext shard) {
    this.node = shard.node();
    this.manifests = shard.manifests();
    this.objects = shard.objects();
    this.committer = shard.committer();
    this.background = shard.background();
    this.loop = node.loop();
    this.alarm = new CoalescingTimer(loop, this::sweepInBackground);
    this.watchedSince = loop.now();
  }

  /** Ages every upload past the fence, and sweeps. A send that is caught out uploads again. */
  public CompletableFuture<Long> collectNow() {
    return manifests
        .current()
        .thenCompose(
            state -> committer.submit(MaintenanceTransitions.advanceEpoch(state.epoch(), 2)))
        .thenCompose(epoch -> sweep());
  }

  /** Deletes what is already past the fence, and counts it. */
  public CompletableFuture<Long> sweep() {
    Sweep sweep = new Sweep(/* thorough= */ true);
    return sweep.run().thenApply(done -> sweep.deleted);
  }

  public void committed() {
    watchEpoch();
    alarm.runBy(loop.now().plus(INTERVAL));
  }

  private void watchEpoch() {
    if (manifests.state().epoch() != watchedEpoch) {
      watchedEpoch = manifests.state().epoch();
      watchedSince = loop.now();
    }
  }

  private void sweepInBackground() {
    Sweep sweep = new Sweep(/* thorough= */ false);
    Futures.when(
        sweep.run(),
        done -> {
          watchEpoch();
          if (sweep.sparedGarbage && loop.hasPassed(watchedSince.plus(INTERVAL))) {
            background.run(committer.submit(MaintenanceTransitions.advanceEpoch(watchedEpoch, 1)));
          } else if (sweep.sparedGarbage) {
            alarm.runBy(watchedSince.plus(INTERVAL));
          }
        },
        background::report);
  }

  private final class Sweep {
    private final ShardCursor cursor = new ShardCursor();
    private final Set<ObjectId> reached = new HashSet<>();
    private long fence;

    private final Set<QuarantineEntry> setAside = new HashSet<>();

    private long deleted;
    private boolean sparedGarbage;
    private final boolean thorough;

    /**
     * A {@code thorough} one lists every upload of results, and so finds those that no ack named.
     */
    Sweep(boolean thorough) {
      this.thorough = thorough;
    }

    /** The first read also shows a fork, which a commit in the place of a lost slot would be. */
    CompletableFuture<Void> run() {
      return manifests.current().thenCompose(this::run);
    }

    private CompletableFuture<Void> run(ManifestState start) {
      fence = start.epoch() - 2;
      JobRecords records = start.jobs().records();
      // With none in use there are few to list, and those of a stale ack would otherwise stay.
      boolean allResults =
          thorough
              || (start.settings().keep().isPresent()
                  && records.firstResultEpoch() == Positions.LIMIT);
      return Futures.repeat(loop, () -> objects.query(this::step))
          .thenCompose(
              visited ->
                  new RetryingStore(node.ports()).list(manifests.keys().objects(), this::delete))
          .thenCompose(swept -> sweepResults(records, allResults));
    }

    /** Later commits name only uploads from after the fence, so the records at the start decide. */
    private CompletableFuture<Void> sweepResults(JobRecords records, boolean listAll) {
      long firstNamed = records.firstResultEpoch();
      Positions unnamed = records.resultEpochs().within(0, Math.min(firstNamed, fence + 1));
      sparedGarbage |= !records.resultEpochs().from(Math.max(0, fence + 1)).isEmpty();
      ShardKeys keys = manifests.keys();
      Deque<String> prefixes =
          new ArrayDeque<>(
              listAll
                  ? List.of(keys.results())
                  : unnamed.stream().mapToObj(keys::results).toList());
      Function<List<String>, CompletableFuture<Void>> deleteUnnamed =
          listed ->
              delete(
                  listed.stream()
                      .filter(
                          key -> keys.parse(key).filter(id -> id.epoch() < firstNamed).isPresent())
                      .toList());
      return Futures.repeat(
              loop,
              () ->
                  prefixes.isEmpty()
                      ? completedFuture(false)
                      : new RetryingStore(node.ports())
                          .list(prefixes.remove(), deleteUnnamed)
                          .thenApply(listed -> true))
          .thenCompose(
              swept ->
                  unnamed.isEmpty()
                      ? Futures.done()
                      : committer
                          .submit(MaintenanceTransitions.forgetResults(unnamed))
                          .thenAccept(forgotten -> {}));
    }

    private boolean step(ManifestState state, LoadedObjectReader reader) {
      state.keys().runs().forEach(run -> reached.add(run.object()));
      state.jobs().records().runs().forEach(run -> reached.add(run.object()));
      state.holds().keySet().forEach(hold -> hold.lease().ifPresent(reached::add));
      setAside.addAll(state.quarantine());
      Optional<ExtentWalk> next =
          cursor.next(state, reader, state::unsettled, (lane, all) -> all, SEGMENTS_A_STEP);
      next.ifPresent(this::reach);
      return next.isPresent();
    }

    private void reach(ExtentWalk walk) {
      if (!walk.losses().isEmpty()) {
        // Unread is not unreachable.
        throw walk.losses().get(0).cause();
      }
      reached.addAll(walk.objects());
      cursor.pass(walk);
    }

    private CompletableFuture<Void> delete(List<String> listed) {
      List<ObjectId> unreached =
          listed.stream()
              .flatMap(key -> manifests.keys().parse(key).stream())
              .filter(object -> !reached.contains(object))
              .filter(object -> setAside.stream().noneMatch(entry -> entry.protects(object)))
              .toList();
      List<ObjectId> garbage = unreached.stream().filter(o -> o.epoch() <= fence).toList();
      sparedGarbage |= garbage.size() < unreached.size();
      deleted += garbage.size();
      return objects.delete(garbage);
    }
  }
}
