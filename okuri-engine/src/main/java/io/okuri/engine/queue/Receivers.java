package io.okuri.engine.queue;

import io.okuri.ReceiveOptions;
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
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The receives that wait on one queue. However many there are, they share one poll for each shard,
 * and only those that the known manifest can serve go on to make a claim.
 */
final class Receivers {
  private static final Duration FASTEST_POLL = Duration.ofMillis(50);
  private static final Duration SLOWEST_POLL = Duration.ofSeconds(1);

  private final NodeContext node;
  private final Loop loop;
  private final List<Watch> watches = new ArrayList<>();
  private final Set<Waiter> waiters = new LinkedHashSet<>();

  Receivers(NodeContext node, List<Shard> shards, List<Claimer> claimers) {
    this.node = node;
    this.loop = node.loop();
    for (int i = 0; i < shards.size(); i++) {
      watches.add(new Watch(shards.get(i).ring(), claimers.get(i)));
    }
  }

  CompletableFuture<List<Claimed>> receive(ReceiveOptions options) {
    Waiter waiter = new Waiter(options, watches.stream().map(watch -> watch.ring).toList());
    if (waiters.isEmpty()) {
      watches.forEach(Watch::start);
    }
    waiters.add(waiter);
    Loop.Timer timer =
        loop.at(
            loop.now().plus(options.waitTime()),
            () -> {
              waiter.runOutOfTime();
              waiter.giveUpIfDone();
              watches.forEach(watch -> watch.hurryFor(waiter));
            });
    Futures.whenOver(
        waiter.result(),
        () -> {
          timer.cancel();
          waiters.remove(waiter);
          if (waiters.isEmpty()) {
            watches.forEach(Watch::stop);
          }
        });
    reviewAll();
    return waiter.result();
  }

  /** Ends the waits. A claim that is under way still reaches its caller. */
  void close() {
    idle().forEach(waiter -> waiter.result().complete(List.of()));
  }

  private void reviewAll() {
    watches.forEach(watch -> watch.review.ringSoon());
  }

  private List<Waiter> idle() {
    return waiters.stream().filter(Waiter::isIdle).toList();
  }

  /** Watches one shard for as long as anyone waits. */
  private final class Watch {
    private final Ring ring;
    private final Claimer claimer;
    private final Alarm review = new Alarm(loop, this::review);
    private final Alarm poll = new Alarm(loop, this::poll);
    private final Runnable onNews = review::ringSoon;
    private boolean reviewing;
    private boolean reviewAgain;
    private boolean polling;
    private Moment failedAt = loop.now().plus(SLOWEST_POLL.negated());

    Watch(Ring ring, Claimer claimer) {
      this.ring = ring;
      this.claimer = claimer;
    }

    void start() {
      ring.watch(onNews);
    }

    void stop() {
      ring.unwatch(onNews);
      review.cancel();
      poll.cancel();
    }

    void hurryFor(Waiter waiter) {
      if (waiter.isHeldUpBy(ring)) {
        review.ringSoon();
      }
    }

    private void review() {
      List<Waiter> idle = idle();
      if (reviewing || idle.isEmpty()) {
        reviewAgain = reviewing;
        return;
      }
      reviewing = true;
      Ring.Mark confirmed = ring.confirmed();
      Futures.when(
          claimer.forecast(idle.stream().map(Waiter::options).toList()),
          served -> {
            idle.subList(0, served).forEach(this::claimFor);
            idle.subList(served, idle.size()).forEach(waiter -> waiter.sawEmpty(ring, confirmed));
            endReview();
          },
          failure -> {
            failWaiters(failure);
            endReview();
          });
    }

    private void endReview() {
      reviewing = false;
      if (reviewAgain) {
        reviewAgain = false;
        review.ringSoon();
      }
      schedulePoll();
    }

    private void claimFor(Waiter waiter) {
      if (!waiter.isIdle()) {
        // Another shard got there first, and this one may have something for the next in line.
        review.ringSoon();
        return;
      }
      waiter.setClaiming(true);
      CompletableFuture<List<Claimed>> claim = claimer.claim(waiter.options());
      node.errands().add(claim);
      Futures.when(
          claim,
          claimed -> {
            waiter.setClaiming(false);
            if (claimed.isEmpty() && !node.errands().isClosing()) {
              reviewAll();
            } else if (!waiter.result().complete(claimed)) {
              claimer.release(claimed.stream().map(Claimed::ticket).toList());
            }
          },
          waiter.result()::completeExceptionally);
    }

    /** Polls come quickly after a change and slow down as the quiet lasts. */
    private void schedulePoll() {
      List<Waiter> idle = idle();
      poll.cancel();
      if (polling || idle.isEmpty()) {
        return;
      }
      if (idle.stream().anyMatch(waiter -> waiter.isHeldUpBy(ring))) {
        poll.ringSoon();
        return;
      }
      Moment last = ring.confirmedAt();
      Moment due = last.plus(last.since(ring.advancedAt()).dividedBy(4));
      due = due.max(last.plus(FASTEST_POLL)).min(last.plus(SLOWEST_POLL));
      poll.ringBy(due.max(failedAt.plus(SLOWEST_POLL)));
    }

    private void poll() {
      polling = true;
      Futures.when(
          ring.refresh(),
          fresh -> {
            polling = false;
            review.ringSoon();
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
      idle().stream()
          .filter(waiter -> waiter.isOutOfTime() || !Futures.isRetryable(failure))
          .forEach(waiter -> waiter.result().completeExceptionally(failure));
    }
  }
}
