package io.okuri.engine.maintenance;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.engine.commit.GroupCommitter;
import io.okuri.engine.commit.ShardContext;
import io.okuri.engine.context.BackgroundWork;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.storage.ShardObjects;
import io.okuri.engine.transition.Transition;
import io.okuri.engine.value.ObjectId;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps the manifest small. After each of this node's commits it starts the tasks that are needed,
 * in the background, and at most one of each kind.
 */
public final class MaintenanceScheduler {
  /** Most tasks' commits are in no hurry, and ride with another. */
  private static final Duration LINGER = Duration.ofMillis(500);

  /** A task that came to nothing is left for a while to the node that was quicker. */
  private static final Duration REST = Duration.ofSeconds(2);

  /** A new node does what it was started for before it takes on a merge. */
  private static final Duration WARM_UP = Duration.ofSeconds(2);

  /**
   * A node that has only maintenance to commit pauses often, or it would beat every claim that has
   * to read first.
   */
  private static final Duration BURST = Duration.ofMillis(300);

  private static final Duration PAUSE = Duration.ofMillis(1500);

  /** A short-lived process does its share of tasks as it closes, and no more. */
  private static final int TASKS_WHILE_CLOSING = 8;

  private final NodeContext node;
  private final ManifestStore manifests;
  private final ShardObjects objects;
  private final GroupCommitter committer;
  private final BackgroundWork background;
  private final List<MaintenanceTask> tasks = MaintenanceTask.all();
  private final Set<MaintenanceTask> running = new HashSet<>();
  private final Map<MaintenanceTask, MonotonicTime> restingUntil = new HashMap<>();
  private final CoalescingTimer afterPause;
  private final MonotonicTime warmUntil;
  private MonotonicTime pausedUntil;
  private MonotonicTime burstEnd;
  private int allowance = TASKS_WHILE_CLOSING;
  private boolean sentInBulk;

  public MaintenanceScheduler(ShardContext shard) {
    this.node = shard.node();
    this.manifests = shard.manifests();
    this.objects = shard.objects();
    this.committer = shard.committer();
    this.background = shard.background();
    this.afterPause = new CoalescingTimer(node.loop(), this::review);
    this.warmUntil = node.loop().now().plus(WARM_UP);
    this.pausedUntil = node.loop().now();
    this.burstEnd = pausedUntil;
  }

  /** Follows a commit, or a call that found no room for one. */
  public void review(boolean forCallers) {
    MonotonicTime now = node.loop().now();
    if (forCallers) {
      pausedUntil = now;
      burstEnd = now.plus(BURST);
    } else if (burstEnd.isBefore(now)) {
      pausedUntil = now.plus(PAUSE);
      burstEnd = pausedUntil.plus(BURST);
    }
    review();
  }

  /** Hears that this node has uploaded a batch of sends. */
  public void noteBulkSend() {
    sentInBulk = true;
  }

  /** Does what a node leaves for last. */
  public void close() {
    if (sentInBulk) {
      review(true);
    }
  }

  private void review() {
    if (!node.loop().hasPassed(pausedUntil)) {
      afterPause.runBy(pausedUntil);
      return;
    }
    MaintenanceTask.Input input = inputFor(manifests.state());
    for (MaintenanceTask task : tasks) {
      if (allowance > 0 && isFree(task) && task.isNeeded(input)) {
        allowance -= node.pending().isClosing() ? 1 : 0;
        running.add(task);
        CompletableFuture<Boolean> done = Futures.recover(carryOut(task), this::avoidDamage);
        background.run(done);
        Futures.when(done, applied -> finished(task, applied), e -> finished(task, false));
      }
    }
  }

  private boolean isFree(MaintenanceTask task) {
    MonotonicTime rested = restingUntil.get(task);
    return !running.contains(task) && (rested == null || node.loop().hasPassed(rested));
  }

  private CompletableFuture<Boolean> carryOut(MaintenanceTask task) {
    return objects
        .query(
            (state, reader) ->
                Optional.of(inputFor(state))
                    .filter(input -> task.isReallyNeeded(input, reader))
                    .map(input -> task.plan(input, reader)))
        .thenCompose(
            planned ->
                planned
                    .map(work -> commit(work, task.isUrgent() ? Duration.ZERO : LINGER))
                    .orElseGet(() -> completedFuture(false)));
  }

  private CompletableFuture<Boolean> commit(MaintenanceTask.Work work, Duration linger) {
    return objects
        .upload(work.kind(), work.bytes(), node.deadline(Duration.ZERO))
        .thenCompose(
            object -> {
              Transition<Boolean> adding = work.adding().apply(object);
              return committer
                  .submitMaintenance(adding, linger)
                  .thenCompose(applied -> applied ? completedFuture(true) : discard(object));
            });
  }

  private CompletableFuture<Boolean> discard(ObjectId unwanted) {
    return objects.delete(List.of(unwanted)).thenApply(gone -> false);
  }

  private CompletableFuture<Boolean> avoidDamage(RuntimeException failure) {
    if (!(failure instanceof MaintenanceTask.DamageFound obstacle)) {
      return failedFuture(failure);
    }
    obstacle.losses().forEach(objects::avoid);
    return completedFuture(false);
  }

  private void finished(MaintenanceTask task, boolean applied) {
    running.remove(task);
    if (applied) {

      review();
    } else {
      restingUntil.put(task, node.loop().now().plus(node.ports().jittered(REST)));
    }
  }

  private MaintenanceTask.Input inputFor(ManifestState state) {
    return new MaintenanceTask.Input(
        state,
        node.limits(),
        node.ports().now(),
        objects.unreadable(),
        node.pending().isClosing() || !node.loop().hasPassed(warmUntil),
        node.pending().isClosing() && sentInBulk);
  }
}
