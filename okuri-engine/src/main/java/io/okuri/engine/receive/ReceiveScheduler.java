package io.okuri.engine.receive;

import io.okuri.QueueName;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.transition.ClaimRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * The receives that wait on one queue. However many there are, they share one {@link ShardPoller}
 * for each shard.
 *
 * <p>A node prefers one shard, so that its claims share commits with its acks, and takes from the
 * others when that has nothing. The preference moves on, so that a backlog there starves no other.
 */
public final class ReceiveScheduler {
  private static final Duration PREFERENCE = Duration.ofMillis(500);

  private static final Duration REVIEW_DELAY_A_RECEIVE = Duration.ofNanos(20_000);

  private final NodeContext node;
  private final EventLoop loop;
  private final List<ShardPoller> pollers = new ArrayList<>();
  private final Set<PendingReceive> receives = new LinkedHashSet<>();
  private final ReceiveDelegation delegation;
  private MonotonicTime preferredUntil;

  public ReceiveScheduler(
      NodeContext node,
      QueueName queue,
      QueueDefinition definition,
      BiFunction<Integer, ReceiveScheduler, ShardPoller> newPoller) {
    this.node = node;
    this.loop = node.loop();
    this.preferredUntil = loop.now().plus(PREFERENCE);
    for (int i = 0; i < definition.settings().shards(); i++) {
      pollers.add(newPoller.apply(i, this));
    }
    this.delegation =
        new ReceiveDelegation(
            node,
            queue,
            definition.incarnation(),
            pollers.stream().map(ShardPoller::consumer).toList(),
            this);
    Collections.rotate(pollers, node.ports().random().nextInt(pollers.size()));
  }

  public CompletableFuture<List<ClaimedMessage>> receive(
      Supplier<ClaimRequest> request, Duration wait, Optional<GrantRelay> relay) {
    PendingReceive receive =
        new PendingReceive(
            request,
            loop.now().plus(wait),
            wait.isZero(),
            relay,
            pollers.stream().map(ShardPoller::manifests).toList());
    if (receives.isEmpty()) {
      pollers.forEach(ShardPoller::start);
      delegation.start();
    }
    receives.add(receive);
    EventLoop.Timer timer =
        loop.at(
            receive.waitEnd(),
            () -> {
              receive.runOutOfTime();
              receive.giveUpIfDone();
              pollers.forEach(poller -> poller.hurryFor(receive));
              if (!receive.result().isDone() && receive.request().worker().isEmpty()) {
                failWhenOverdue(receive, node.deadline(Duration.ZERO));
              }
            });
    Futures.whenDone(
        receive.result(),
        () -> {
          timer.cancel();
          receives.remove(receive);
          delegation.ended(receive);
          if (receives.isEmpty()) {
            pollers.forEach(ShardPoller::stop);
            delegation.stop();
          }
        });
    if (!delegation.take(receive)) {
      movePreference();
      // A review goes through all that wait, so a coordinator's many receives share one.
      MonotonicTime by =
          loop.now()
              .plus(
                  receive.isOwn()
                      ? Duration.ZERO
                      : REVIEW_DELAY_A_RECEIVE.multipliedBy(receives.size()));
      pollers.forEach(poller -> poller.reviewBy(by));
    }
    return receive.result();
  }

  /** Hears that what the open receives ask for may have changed. */
  public void requestsChanged() {
    delegation.amendSoon();
  }

  /** Whether this node's manifests may be stale though it is receiving. */
  public boolean isDelegating() {
    return delegation.hasDelegated();
  }

  /** Goes on with a receive whose claim has come to nothing. */
  void resume(PendingReceive receive) {
    if (!delegation.take(receive)) {
      reviewAll();
    }
  }

  /** Ends the waits. A claim that is under way still reaches its caller. */
  public void close() {
    // Another node's receive must not be told "empty". It goes back when its connection ends.
    waitingToClaim().stream()
        .filter(PendingReceive::isOwn)
        .forEach(receive -> receive.result().complete(List.of()));
    delegation.close();
  }

  /** In order of preference, since the first that can serve a receive does. */
  void reviewAll() {
    pollers.forEach(ShardPoller::reviewSoon);
  }

  List<PendingReceive> waitingToClaim() {
    return receives.stream().filter(PendingReceive::isIdle).toList();
  }

  /**
   * Fails the receive at its deadline. A claim that commits later is released. A worker's receive
   * has no such deadline.
   */
  private void failWhenOverdue(PendingReceive receive, MonotonicTime deadline) {
    EventLoop.Timer timer =
        loop.at(
            deadline.plus(node.ports().grace()),
            () -> {
              MonotonicTime extended = node.downloads().extend(deadline);
              StoreException silence = node.ports().noAnswer("a receive");
              if (deadline.isBefore(extended)) {
                failWhenOverdue(receive, extended);
              } else {
                receive
                    .result()
                    .completeExceptionally(
                        receive.isIdle()
                            ? silence
                            : new UnknownOutcomeException(
                                "a claim may or may not be stored: " + silence.getMessage(),
                                silence));
              }
            });
    Futures.whenDone(receive.result(), timer::cancel);
  }

  /** The next shard is read first: while nobody waited, nobody polled it. */
  private void movePreference() {
    if (pollers.size() > 1 && loop.hasPassed(preferredUntil)) {
      preferredUntil = loop.now().plus(PREFERENCE);
      ShardPoller next = pollers.get(1);
      Futures.whenDone(
          next.refreshIfStale(), () -> Collections.rotate(pollers, -pollers.indexOf(next)));
    }
  }
}
