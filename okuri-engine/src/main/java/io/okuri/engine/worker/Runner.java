package io.okuri.engine.worker;

import io.okuri.engine.shard.Claimed;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Runs the handler on the worker's behalf, away from the loop. */
public interface Runner {
  /** One call of the handler. */
  interface Run {
    /** Completes on the loop, in a later turn, with each message's failure if it had one. */
    CompletableFuture<List<Optional<Throwable>>> outcomes();

    /** Tells the handler that one of its messages is no longer wanted. */
    void cancel(int index);
  }

  Run start(List<Claimed> messages);
}
