package io.okuri.engine.queue;

import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Loop;
import io.okuri.engine.port.Moment;
import io.okuri.engine.shard.Claimed;
import io.okuri.engine.shard.Claimer;
import io.okuri.engine.shard.NodeContext;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.Demand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * The receives that wait on one queue. However many there are, they share one {@link Watch} for
 * each shard.
 *
 * <p>A node prefers one shard, so that its claims share commits with its acks, and takes from the
 * others when that has nothing. The preference moves on, so that a backlog there starves no other.
 */
final class Receivers {
  private static final Duration PREFERENCE = Duration.ofMillis(500);

  private final NodeContext node;
  private final Loop loop;
  private final List<Watch> watches = new ArrayList<>();
  private final Set<Waiter> waiters = new LinkedHashSet<>();
  private Moment preferredUntil;

  Receivers(NodeContext node, List<Shard> shards, List<Claimer> claimers) {
    this.node = node;
    this.loop = node.loop();
    this.preferredUntil = loop.now().plus(PREFERENCE);
    for (int i = 0; i < shards.size(); i++) {
      watches.add(new Watch(shards.get(i), claimers.get(i), this));
    }
    Collections.rotate(watches, node.ports().random().nextInt(watches.size()));
  }

  CompletableFuture<List<Claimed>> receive(Supplier<Demand> demand, Duration wait) {
    Waiter waiter = new Waiter(demand, wait.isZero(), watches.stream().map(Watch::ring).toList());
    if (waiters.isEmpty()) {
      watches.forEach(Watch::start);
    }
    waiters.add(waiter);
    Loop.Timer timer =
        loop.at(
            loop.now().plus(wait),
            () -> {
              waiter.runOutOfTime();
              waiter.giveUpIfDone();
              watches.forEach(watch -> watch.hurryFor(waiter));
              if (!waiter.result().isDone() && waiter.demand().worker().isEmpty()) {
                failWhenOverdue(waiter, node.deadline(Duration.ZERO));
              }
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
    movePreference();
    reviewAll();
    return waiter.result();
  }

  /** Ends the waits. A claim that is under way still reaches its caller. */
  void close() {
    idle().forEach(waiter -> waiter.result().complete(List.of()));
  }

  /** In order of preference, since the first that can serve a waiter does. */
  void reviewAll() {
    watches.forEach(Watch::reviewSoon);
  }

  List<Waiter> idle() {
    return waiters.stream().filter(Waiter::isIdle).toList();
  }

  /**
   * A claim that is still under way then is given back when it ends. A worker just waits for it.
   */
  private void failWhenOverdue(Waiter waiter, Moment deadline) {
    Loop.Timer timer =
        loop.at(
            deadline.plus(node.ports().grace()),
            () -> {
              Moment extended = node.downloads().extend(deadline);
              StoreException silence = node.ports().noAnswer("a receive");
              if (deadline.isBefore(extended)) {
                failWhenOverdue(waiter, extended);
              } else {
                waiter
                    .result()
                    .completeExceptionally(
                        waiter.isIdle()
                            ? silence
                            : new UnknownOutcomeException(
                                "a claim may or may not be stored: " + silence.getMessage(),
                                silence));
              }
            });
    Futures.whenOver(waiter.result(), timer::cancel);
  }

  /** The next shard is read first: while nobody waited, nobody polled it. */
  private void movePreference() {
    if (watches.size() > 1 && loop.hasPassed(preferredUntil)) {
      preferredUntil = loop.now().plus(PREFERENCE);
      Watch next = watches.get(1);
      Futures.whenOver(next.freshen(), () -> Collections.rotate(watches, -watches.indexOf(next)));
    }
  }
}
