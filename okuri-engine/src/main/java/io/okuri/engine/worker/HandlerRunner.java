package io.okuri.engine.worker;

import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.receive.ClaimedMessage;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Runs the handler on the worker's behalf, away from the loop. */
public interface HandlerRunner {
  /** One call of the handler, which may first have to wait for a thread. */
  interface Run {
    /** Completes on the loop, in a later turn, with each message's failure if it had one. */
    CompletableFuture<List<Optional<HandlerFailure>>> outcomes();

    /** When the handler was entered, if it has been. */
    Optional<MonotonicTime> startedAt();

    /** Keeps the handler from being entered, and says false if it is too late for that. */
    boolean withdraw();

    /** Tells the handler that one of its messages is no longer wanted. */
    void cancel(int index);
  }

  Run start(List<ClaimedMessage> messages);
}
