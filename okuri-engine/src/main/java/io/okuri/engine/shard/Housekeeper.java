package io.okuri.engine.shard;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.engine.chore.Chore;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.port.Alarm;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Moment;
import io.okuri.engine.transition.Transition;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps the manifest small. After each of this node's commits it starts the chores that are needed,
 * in the background, and at most one of each kind.
 */
final class Housekeeper {
  /** Most chores' commits are in no hurry, and ride with another. */
  private static final Duration LINGER = Duration.ofMillis(500);

  /** A chore that came to nothing is left for a while to the node that was quicker. */
  private static final Duration REST = Duration.ofSeconds(2);

  /** A new node does what it was started for before it takes on a merge. */
  private static final Duration SETTLING_IN = Duration.ofSeconds(2);

  /** Chores alone go in shifts. Their commits would otherwise beat every claim that has to read. */
  private static final Duration SHIFT = Duration.ofMillis(300);

  private static final Duration BREAK = Duration.ofMillis(1500);

  /** A short-lived process does its share of chores as it closes, and no more. */
  private static final int CHORES_WHILE_CLOSING = 8;

  private final Shard shard;
  private final NodeContext node;
  private final List<Chore> chores = Chore.all();
  private final Set<Chore> running = new HashSet<>();
  private final Map<Chore, Moment> restingUntil = new HashMap<>();
  private final Alarm afterBreak;
  private final Moment settledIn;
  private Moment breakUntil;
  private Moment shiftEnd;
  private int allowance = CHORES_WHILE_CLOSING;
  private boolean sentInBulk;

  Housekeeper(Shard shard) {
    this.shard = shard;
    this.node = shard.node();
    this.afterBreak = new Alarm(node.loop(), this::review);
    this.settledIn = node.loop().now().plus(SETTLING_IN);
    this.breakUntil = node.loop().now();
    this.shiftEnd = breakUntil;
  }

  /** Follows a commit, or a call that found no room for one. */
  void review(boolean forCallers) {
    Moment now = node.loop().now();
    if (forCallers) {
      breakUntil = now;
      shiftEnd = now.plus(SHIFT);
    } else if (shiftEnd.isBefore(now)) {
      breakUntil = now.plus(BREAK);
      shiftEnd = breakUntil.plus(SHIFT);
    }
    review();
  }

  /** Hears that this node has uploaded a batch of sends. */
  void noteBulkSend() {
    sentInBulk = true;
  }

  /** Does what a node leaves for last. */
  void close() {
    if (sentInBulk) {
      review(true);
    }
  }

  private void review() {
    if (!node.loop().hasPassed(breakUntil)) {
      afterBreak.ringBy(breakUntil);
      return;
    }
    Chore.Scene scene = sceneOf(shard.ring().state());
    for (Chore chore : chores) {
      if (allowance > 0 && isFree(chore) && chore.isNeeded(scene)) {
        allowance -= node.errands().isClosing() ? 1 : 0;
        running.add(chore);
        CompletableFuture<Boolean> done = Futures.recover(carryOut(chore), this::goRound);
        shard.inBackground(done);
        Futures.when(done, applied -> finished(chore, applied), e -> finished(chore, false));
      }
    }
  }

  private boolean isFree(Chore chore) {
    Moment rested = restingUntil.get(chore);
    return !running.contains(chore) && (rested == null || node.loop().hasPassed(rested));
  }

  private CompletableFuture<Boolean> carryOut(Chore chore) {
    return shard
        .shelf()
        .consult(
            (state, library) ->
                Optional.of(sceneOf(state))
                    .filter(chore::isNeeded)
                    .map(scene -> chore.plan(scene, library)))
        .thenCompose(
            planned ->
                planned
                    .map(work -> commit(work, chore.isUrgent() ? Duration.ZERO : LINGER))
                    .orElseGet(() -> completedFuture(false)));
  }

  private CompletableFuture<Boolean> commit(Chore.Work work, Duration linger) {
    return shard
        .shelf()
        .upload(work.kind(), work.bytes(), node.deadline(Duration.ZERO))
        .thenCompose(
            object -> {
              Transition<Boolean> adding = work.adding().apply(object);
              return shard
                  .committer()
                  .submitChore(adding, linger)
                  .thenCompose(applied -> applied ? completedFuture(true) : discard(object));
            });
  }

  private CompletableFuture<Boolean> discard(ObjectId unwanted) {
    return shard.shelf().delete(List.of(unwanted)).thenApply(gone -> false);
  }

  private CompletableFuture<Boolean> goRound(RuntimeException failure) {
    if (!(failure instanceof Chore.Obstacle obstacle)) {
      return failedFuture(failure);
    }
    obstacle.losses().forEach(shard.shelf()::avoid);
    return completedFuture(false);
  }

  private void finished(Chore chore, boolean applied) {
    running.remove(chore);
    if (applied) {

      review();
    } else {
      restingUntil.put(chore, node.loop().now().plus(node.ports().jittered(REST)));
    }
  }

  private Chore.Scene sceneOf(ShardState state) {
    return new Chore.Scene(
        state,
        node.limits(),
        node.ports().now(),
        shard.shelf().unreadable(),
        node.errands().isClosing() || !node.loop().hasPassed(settledIn),
        node.errands().isClosing() && sentInBulk);
  }
}
