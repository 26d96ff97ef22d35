package io.okuri.engine.worker;

import io.okuri.engine.hold.CancelMarks;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.shard.Shard;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Watches the shards in which a worker has unfinished tasks, so that a cancel reaches its handler
 * within two seconds. It makes a request only if nothing else has shown a shard for a second, so
 * short jobs and workers with a slot free pay nothing. A worker with no slot free makes no claim,
 * so this also has it fire the schedules that are due.
 */
final class ClaimWatcher {
  private static final Duration INTERVAL = Duration.ofMillis(500);

  /** A little longer than the default idle poll, so as not to repeat that. */
  private static final Duration STALE_AFTER = Duration.ofMillis(1100);

  private final EventLoop loop;
  private final List<Shard> shards;
  private final LeaseRenewer leases;
  private final Consumer<List<WorkerTask>> onCancelled;
  private final Consumer<RuntimeException> onUnreadable;
  private final CoalescingTimer tick;
  private final CoalescingTimer review;
  private final Runnable onNews;

  /** By shard, when the next request may be made. */
  private final Map<Integer, MonotonicTime> restingUntil = new HashMap<>();

  private final Set<Integer> asking = new HashSet<>();

  ClaimWatcher(
      OpenQueue queue,
      LeaseRenewer leases,
      Consumer<List<WorkerTask>> onCancelled,
      Consumer<RuntimeException> onUnreadable) {
    this.loop = queue.node().loop();
    this.shards = queue.shards();
    this.leases = leases;
    this.onCancelled = onCancelled;
    this.onUnreadable = onUnreadable;
    this.tick = new CoalescingTimer(loop, this::tick);
    this.review = new CoalescingTimer(loop, this::findCancelled);
    this.onNews = review::runSoon;
  }

  /** Hears that the worker has new tasks. */
  void watch() {
    shards.forEach(shard -> shard.watch(onNews));
    tick.runBy(loop.now().plus(INTERVAL));
  }

  private void tick() {
    Set<Integer> busy = new TreeSet<>();
    leases.tasks().stream()
        .filter(task -> !task.isDecided())
        .forEach(task -> busy.add(task.decodedReceipt().shard()));
    if (busy.isEmpty()) {
      shards.forEach(shard -> shard.unwatch(onNews));
      return;
    }
    tick.runBy(loop.now().plus(INTERVAL));
    busy.forEach(this::catchUpIfStale);
    if (shards.get(0).hasDueWork()) {
      catchUp(0);
    }
    leases.reportProgress();
    examine();
  }

  private void catchUpIfStale(int index) {
    Shard shard = shards.get(index);
    MonotonicTime stale = shard.knownAt().plus(STALE_AFTER);
    MonotonicTime due = stale.max(restingUntil.getOrDefault(index, stale));
    if (!loop.hasPassed(due)) {
      tick.runBy(due);
    } else {
      catchUp(index);
    }
  }

  private void catchUp(int index) {
    if (asking.add(index)) {
      restingUntil.put(index, loop.now().plus(STALE_AFTER));
      CompletableFuture<Void> news = shards.get(index).catchUp();
      Futures.whenDone(news, () -> asking.remove(index));
      Futures.when(news, heard -> examine(), onUnreadable);
    }
  }

  private void examine() {
    findCancelled();
    leases.findLost();
  }

  private void findCancelled() {
    List<CancelMarks> marks = shards.stream().map(Shard::cancelled).toList();
    if (marks.stream().allMatch(CancelMarks::isEmpty)) {
      return;
    }
    List<WorkerTask> cancelled =
        leases.tasks().stream()
            .filter(task -> !task.isDecided() && !task.isCancelledByUser())
            .filter(
                task ->
                    marks
                        .get(task.decodedReceipt().shard())
                        .in(task.decodedReceipt().token())
                        .contains(task.decodedReceipt().position()))
            .toList();
    if (!cancelled.isEmpty()) {
      onCancelled.accept(cancelled);
    }
  }
}
