package io.okuri.engine.queue;

import io.okuri.engine.port.Alarm;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Loop;
import io.okuri.engine.port.Moment;
import io.okuri.engine.shard.Claimed;
import io.okuri.engine.shard.Claimer;
import io.okuri.engine.shard.NodeContext;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.storage.Ring;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Watches one shard for as long as any receive waits. Only those that the known manifest can serve
 * go on to make a claim.
 *
 * <p>Idle nodes must not all race for each new message. So a node whose claim came back empty turns
 * reticent: it leaves new messages to the others for a moment, and claims only if some are then
 * still there. A claim that succeeds makes it eager again.
 */
final class Watch {
  private static final Duration FASTEST_POLL = Duration.ofMillis(50);
  private static final Duration SLOWEST_POLL = Duration.ofSeconds(1);
  private static final Duration RETICENCE = Duration.ofMillis(600);

  /** Messages were seen before {@code logEnd}, and are left to others until some moment. */
  private record Sighting(long logEnd, Moment until) {}

  private final Shard shard;
  private final NodeContext node;
  private final Loop loop;
  private final Ring ring;
  private final Claimer claimer;
  private final Receivers receivers;
  private final Alarm review;
  private final Alarm poll;
  private final Runnable onNews = this::reviewSoon;
  private final Runnable onRoom = this::roomFreed;
  private boolean awaitingRoom;
  private boolean reviewing;
  private boolean reviewAgain;
  private boolean polling;
  private boolean reticent;
  private long wins;
  private long bytesClaiming;
  private @Nullable Sighting sighting;
  private Moment failedAt;

  Watch(Shard shard, Claimer claimer, Receivers receivers) {
    this.shard = shard;
    this.node = shard.node();
    this.loop = node.loop();
    this.ring = shard.ring();
    this.claimer = claimer;
    this.receivers = receivers;
    this.review = new Alarm(loop, this::review);
    this.poll = new Alarm(loop, this::poll);
    this.failedAt = loop.now().plus(SLOWEST_POLL.negated());
  }

  Ring ring() {
    return ring;
  }

  void start() {
    ring.watch(onNews);
  }

  void stop() {
    ring.unwatch(onNews);
    review.cancel();
    poll.cancel();
  }

  void reviewSoon() {
    review.ringSoon();
  }

  /** Reads the manifest, unless a poll lately has. */
  CompletableFuture<Void> freshen() {
    return loop.hasPassed(ring.confirmedAt().plus(SLOWEST_POLL)) ? ring.refresh() : Futures.done();
  }

  void hurryFor(Waiter waiter) {
    if (waiter.isHeldUpBy(ring)) {
      reviewSoon();
    }
  }

  private void review() {
    List<Waiter> idle = receivers.idle();
    if (reviewing || idle.isEmpty() || isFull()) {
      reviewAgain = reviewing;
      return;
    }
    reviewing = true;
    shard.noteActivity();
    Ring.Mark confirmed = ring.confirmed();
    Futures.when(
        claimer.forecast(idle.stream().map(Waiter::demand).toList()),
        forecast -> {
          boolean holdBack = holdsBack(forecast);
          for (int i = 0; i < idle.size(); i++) {
            Waiter waiter = idle.get(i);
            Long bytes = forecast.served().get(i);
            if (bytes == null) {
              waiter.sawEmpty(ring, confirmed);
            } else if (!isFull() && (!holdBack || waiter.isOutOfTime())) {
              claimFor(waiter, bytes);
            }
          }
          endReview();
        },
        failure -> {
          failWaiters(failure);
          endReview();
        });
  }

  private boolean holdsBack(Claimer.Forecast forecast) {
    if (!reticent || forecast.served().isEmpty()) {
      sighting = null;
    } else if (sighting == null || forecast.oldest() >= sighting.logEnd()) {
      Moment until = loop.now().plus(node.ports().jittered(RETICENCE));
      sighting = new Sighting(Math.max(1, ring.state().log().end()), until);
    } else if (!ring.confirmedAt().isBefore(sighting.until())) {
      sighting = null;
    }
    return sighting != null;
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
    return awaitingRoom || bytesClaiming > node.limits().readBytes();
  }

  private void roomFreed() {
    awaitingRoom = false;
    reviewSoon();
  }

  private void claimFor(Waiter waiter, long bytes) {
    if (!waiter.isIdle()) {
      // Another shard got there first, and this one may have something for the next in line.
      reviewSoon();
      return;
    }
    // Small claims go on, so that a few large ones cannot hold up every queue of the node.
    if (bytes >= node.limits().bulkBytes() && node.claiming().isFull()) {
      awaitingRoom = true;
      node.claiming().whenFree(onRoom);
      return;
    }
    waiter.setClaiming(true);
    long winsBefore = wins;
    CompletableFuture<List<Claimed>> claim = claimer.claim(waiter::demand);
    node.errands().add(claim);
    bytesClaiming += bytes;
    node.claiming().add(bytes);
    Futures.whenOver(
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
          waiter.setClaiming(false);
          wins += claimed.isEmpty() ? 0 : 1;
          // It may have lost only to another claim of this node's.
          reticent = wins == winsBefore;
          if (claimed.isEmpty() && !node.errands().isClosing()) {
            receivers.reviewAll();
          } else if (!waiter.result().complete(claimed)) {
            claimer.release(claimed.stream().map(Claimed::ticket).toList());
          }
        },
        waiter.result()::completeExceptionally);
  }

  /** Polls come quickly after a change and slow down as the quiet lasts. */
  private void schedulePoll() {
    List<Waiter> idle = receivers.idle();
    poll.cancel();
    if (polling || idle.isEmpty() || isFull()) {
      return;
    }
    if (idle.stream().anyMatch(waiter -> waiter.isHeldUpBy(ring))) {
      poll.ringSoon();
      return;
    }
    Moment last = ring.confirmedAt();
    Moment due =
        last.plus(last.since(ring.advancedAt()).dividedBy(4))
            .max(last.plus(reticent ? RETICENCE : FASTEST_POLL))
            .min(last.plus(SLOWEST_POLL));
    poll.ringBy((sighting == null ? due : sighting.until()).max(failedAt.plus(SLOWEST_POLL)));
  }

  private void poll() {
    polling = true;
    Futures.when(
        ring.refresh(),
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

  /** A long poll rides out a fault that may pass, for as long as it has time left. */
  private void failWaiters(RuntimeException failure) {
    failedAt = loop.now();
    receivers.idle().stream()
        .filter(waiter -> waiter.isOutOfTime() || !Futures.isRetryable(failure))
        .forEach(waiter -> waiter.result().completeExceptionally(failure));
  }
}
