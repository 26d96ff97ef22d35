package io.okuri.engine.fleet;

import io.okuri.QueueName;
import io.okuri.engine.receive.GrantRelay;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.ClaimRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One incarnation of a queue, as a coordinator works on it for other nodes. */
public interface ServedQueue {
  /** Where a coordinator finds them. */
  @FunctionalInterface
  interface Directory {
    /**
     * The queue of that name, opened anew if the one that is open is older than the incarnation.
     */
    CompletableFuture<? extends ServedQueue> find(QueueName name, long incarnation);
  }

  long incarnation();

  List<Shard> shards();

  /**
   * Completes when the wait has ended, or a claim has been relayed. Cancelling it ends the wait.
   */
  CompletableFuture<?> receiveFor(Supplier<ClaimRequest> request, Duration wait, GrantRelay relay);
}
