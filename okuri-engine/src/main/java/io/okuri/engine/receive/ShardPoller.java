package io.okuri.engine.receive;

import io.okuri.OkuriException;
import io.okuri.engine.commit.GroupCommitter;
import io.okuri.engine.commit.ShardContext;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.transition.ManifestDraft;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Polls one shard's manifest for as long as any receive waits. Only those that the known manifest
 * can serve go on to make a claim.
 *
 * <p>A receive that is waiting also claims in any commit that this node makes, such as the one that
 * adds the message.
 *
 * <p>Idle nodes must not all race for each new message. So a node whose claim came back empty
 * starts yielding: it leaves new messages to the others for a moment, and claims only if some are
 * then still there. A claim that succeeds ends that.
 */
public final class ShardPoller implements GroupCommitter.Observer {
  private static final Duration STALE_AFTER = Duration.ofSeconds(1);
  private static final Duration REST_AFTER_FAULT = Duration.ofSeconds(1);

  /**
   * A FIFO ack cannot wait for a ride. In a crowd of this size, senders leave their messages to the
   * few nodes that are working already, whose acks share commits.
   */
  private static final int FIFO_CROWD = 8;

  private static final Duration YIELD_TIME = Duration.ofMillis(600);

  /** Messages were seen in these lanes, and are left to others until some moment. */
  private record Deferral(List<Lane> lanes, MonotonicTime until) {}

  private final NodeContext node;
  private final ManifestStore manifests;
  private final EventLoop loop;
  private final GroupCommitter committer;
  private final PollPace pace;
  private final ShardConsumer consumer;
  private final ReceiveScheduler scheduler;
  private final Runnable onActivity;
  private final CoalescingTimer tryServeWaiters;
  private final CoalescingTimer poll;
  private final Runnable onNews = this::reviewSoon;
  private final Runnable onMemoryFreed = this::memoryFreed;
  private boolean awaitingMemory;
  private boolean reviewing;
  private boolean reviewAgain;
  private boolean polling;
  private boolean yielding;
  private long wins;
  private long bytesClaiming;
  private @Nullable Deferral deferral;
  private MonotonicTime failedAt;

  public ShardPoller(
      ShardContext shard, ShardConsumer consumer, ReceiveScheduler scheduler, Runnable onActivity) {
    this.node = shard.node();
    this.manifests = shard.manifests();
    this.committer = shard.committer();
    this.onActivity = onActivity;
    this.loop = node.loop();
    this.pace = new PollPace(shard);
    this.consumer = consumer;
    this.scheduler = scheduler;
    this.tryServeWaiters = new CoalescingTimer(loop, this::tryServeWaiters);
    this.poll = new CoalescingTimer(loop, this::poll);
    this.failedAt = loop.now().plus(REST_AFTER_FAULT.negated());
  }

  ShardConsumer consumer() {
    return consumer;
  }

  ManifestStore manifests() {
    return manifests;
  }

  void start() {
    manifests.watch(onNews);
    committer.observe(this);
  }

  void stop() {
    manifests.unwatch(onNews);
    committer.unobserve(this);
    tryServeWaiters.cancel();
    poll.cancel();
  }

  void reviewSoon() {
    tryServeWaiters.runSoon();
  }

  void reviewBy(MonotonicTime when) {
    tryServeWaiters.runBy(when);
  }

  /** Reads the manifest, unless a poll lately has. */
  CompletableFuture<Void> refreshIfStale() {
    return loop.hasPassed(manifests.confirmedAt().plus(STALE_AFTER))
        ? manifests.refresh()
        : Futures.done();
  }

  void hurryFor(PendingReceive receive) {
    if (receive.isHeldUpBy(manifests)) {
      reviewSoon();
    }
  }

  @Override
  public void committing(ManifestDraft draft) {
    List<PendingReceive> waiting = servable();
    if (waiting.isEmpty()) {
      return;
    }
    ShardConsumer.Forecast forecast;
    try {
      forecast =
          consumer.forecast(waiting.stream().map(PendingReceive::request).toList(), draft.fork());
    } catch (LoadedObjectReader.NotLoaded | OkuriException leftToTheNextReview) {
      return; // A ride must neither delay nor fail the commit.
    }
    boolean onlyAdded = forecast.isNewerThan(manifests.state().lanes());
    if (onlyAdded
        && manifests.state().settings().fifo()
        && committer.turns().crowd() >= FIFO_CROWD) {
      return;
    }
    if (!forecast.served().isEmpty() && !onlyAdded) {
      pace.rodeForOthersMessages();
    }
    for (int i = 0; i < waiting.size(); i++) {
      Long bytes = forecast.served().get(i);
      if (bytes != null && hasRoomFor(waiting.get(i))) {
        claimFor(waiting.get(i), bytes, forecast.share(), true);
      }
    }
  }

  private void tryServeWaiters() {
    List<PendingReceive> waitingToClaim = servable();
    if (reviewing || waitingToClaim.isEmpty()) {
      reviewAgain = reviewing;
      return;
    }
    reviewing = true;
    onActivity.run();
    ManifestStore.Mark confirmed = manifests.confirmed();
    Futures.when(
        consumer.forecast(waitingToClaim.stream().map(PendingReceive::request).toList()),
        forecast -> {
          boolean deferring = shouldYield(forecast);
          for (int i = 0; i < waitingToClaim.size(); i++) {
            PendingReceive receive = waitingToClaim.get(i);
            Long bytes = forecast.served().get(i);
            if (bytes == null) {
              receive.sawEmpty(manifests, confirmed);
            } else if (hasRoomFor(receive) && (!deferring || receive.isOutOfTime())) {
              claimFor(receive, bytes, forecast.share(), false);
            }
          }
          endReview();
        },
        failure -> {
          failWaiters(failure);
          endReview();
        });
  }

  private boolean shouldYield(ShardConsumer.Forecast forecast) {
    if (!yielding || forecast.served().isEmpty()) {
      deferral = null;
    } else if (deferral == null || othersTookTheDeferred(forecast, deferral)) {
      MonotonicTime until = loop.now().plus(node.ports().jittered(YIELD_TIME));
      deferral = new Deferral(manifests.state().lanes(), until);
    } else if (!manifests.confirmedAt().isBefore(deferral.until())) {
      deferral = null;
    }
    return deferral != null;
  }

  /** A schedule's run is newer than any manifest until someone fires it, which proves nothing. */
  private boolean othersTookTheDeferred(ShardConsumer.Forecast forecast, Deferral deferred) {
    return forecast.isNewerThan(deferred.lanes())
        && !forecast.isNewerThan(manifests.state().lanes());
  }

  private void endReview() {
    reviewing = false;
    if (reviewAgain) {
      reviewAgain = false;
      reviewSoon();
    }
    schedulePoll();
  }

  /** Bounds what many receives read at once. The rest wait, unpolled, for a claim to end. */
  private boolean isFull() {
    return awaitingMemory || bytesClaiming > node.limits().readBytes();
  }

  /** Another node reads its bulk itself. */
  private boolean hasRoomFor(PendingReceive receive) {
    return !isFull() || !receive.isOwn();
  }

  private List<PendingReceive> servable() {
    List<PendingReceive> waiting = scheduler.waitingToClaim();
    return isFull() ? waiting.stream().filter(this::hasRoomFor).toList() : waiting;
  }

  private void memoryFreed() {
    awaitingMemory = false;
    reviewSoon();
  }

  private void claimFor(PendingReceive receive, long toRead, long share, boolean riding) {
    long bytes = receive.isOwn() || toRead < node.limits().bulkBytes() ? toRead : 0;
    if (!receive.isIdle()) {
      // Another shard got there first, and this one may have something for the next in line.
      reviewSoon();
      return;
    }
    // Small claims go on, so that a few large ones cannot hold up every queue of the node.
    if (bytes >= node.limits().bulkBytes() && node.claiming().isFull()) {
      awaitingMemory = true;
      node.claiming().whenFree(onMemoryFreed);
      return;
    }
    receive.setClaiming(true);
    if (!riding) {
      committer.turns().demand().noteNeed();
    }
    long winsBefore = wins;
    CompletableFuture<List<ClaimedMessage>> claim =
        consumer
            .claim(receive::request, share)
            .thenCompose(grants -> receive.take(consumer, grants));
    node.pending().add(claim);
    bytesClaiming += bytes;
    node.claiming().add(bytes);
    Futures.whenDone(
        claim,
        () -> {
          if (isFull()) {
            reviewSoon();
          }
          bytesClaiming -= bytes;
          node.claiming().remove(bytes);
        });

    Futures.when(
        claim,
        claimed -> {
          receive.setClaiming(false);
          boolean won = !claimed.isEmpty() || receive.isRelayed();
          wins += won ? 1 : 0;
          // It may have lost only to another claim of this node's.
          yielding = riding ? yielding : wins == winsBefore;
          if (!riding && won) {
            pace.paidOff();
          }
          if (won || (node.pending().isClosing() && receive.isOwn())) {
            receive.deliver(consumer, claimed);
          } else {
            scheduler.resume(receive);
          }
        },
        receive.result()::completeExceptionally);
  }

  private void schedulePoll() {
    List<PendingReceive> waitingToClaim = servable();
    poll.cancel();
    if (polling || waitingToClaim.isEmpty()) {
      return;
    }
    if (waitingToClaim.stream().anyMatch(receive -> receive.isHeldUpBy(manifests))) {
      poll.runSoon();
      return;
    }
    MonotonicTime due =
        deferral == null ? pace.next(yielding ? YIELD_TIME : Duration.ZERO) : deferral.until();
    poll.runBy(due.max(failedAt.plus(REST_AFTER_FAULT)));
  }

  private void poll() {
    polling = true;
    Futures.when(
        manifests.refresh(),
        fresh -> {
          polling = false;
          reviewSoon();
        },
        failure -> {
          polling = false;
          failWaiters(failure);
          schedulePoll();
        });
  }

  /**
   * A long poll rides out a fault that may pass, for as long as it has time left. Another node's
   * goes back to it, since the fault may be this node's alone.
   */
  private void failWaiters(RuntimeException failure) {
    failedAt = loop.now();
    scheduler.waitingToClaim().stream()
        .filter(
            receive -> receive.isOutOfTime() || !receive.isOwn() || !Futures.isRetryable(failure))
        .forEach(receive -> receive.result().completeExceptionally(failure));
  }
}
