package io.okuri.engine.shard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.port.Futures;
import io.okuri.engine.transition.Transition;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps the manifest small. After each of this node's commits it starts the chores that are needed,
 * in the background, and at most one of each kind.
 */
final class Housekeeper {
  /** A chore's commit is in no hurry, and usually rides with another. */
  private static final Duration LINGER = Duration.ofMillis(500);

  /** A short-lived process does its share of chores as it closes, and no more. */
  private static final int CHORES_WHILE_CLOSING = 8;

  /** One kind of rearrangement. It prepares an object, then proposes to put it in place. */
  interface Chore {
    boolean isNeeded(ShardState state);

    /** Gives nothing if the need has passed. */
    CompletableFuture<Optional<Prepared>> prepare();
  }

  /** An upload, and the transition that adds it or says that it came too late. */
  record Prepared(ObjectId upload, Transition<Boolean> transition) {}

  private final Shard shard;
  private final List<Chore> chores;
  private final Set<Chore> running = new HashSet<>();
  private int allowance = CHORES_WHILE_CLOSING;

  Housekeeper(Shard shard) {
    this.shard = shard;
    this.chores = List.of(new Sealing(shard), new Folding(shard));
  }

  void review() {
    for (Chore chore : chores) {
      if (allowance > 0 && !running.contains(chore) && chore.isNeeded(shard.ring().state())) {
        allowance -= shard.node().errands().isClosing() ? 1 : 0;
        running.add(chore);
        CompletableFuture<Boolean> done =
            Futures.attempt(chore::prepare)
                .thenCompose(p -> p.map(this::commit).orElseGet(() -> completedFuture(false)));
        shard.inBackground(done);
        Futures.when(done, applied -> finished(chore, applied), e -> finished(chore, false));
      }
    }
  }

  private CompletableFuture<Boolean> commit(Prepared prepared) {
    return shard
        .committer()
        .submit(prepared::transition, LINGER)
        .thenCompose(
            applied ->
                applied
                    ? completedFuture(true)
                    : shard.shelf().delete(List.of(prepared.upload())).thenApply(gone -> false));
  }

  /** A chore that came to nothing waits for the next commit, so that it cannot spin. */
  private void finished(Chore chore, boolean applied) {
    running.remove(chore);
    if (applied) {
      review();
    }
  }
}
