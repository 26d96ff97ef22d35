package io.okuri.engine.worker;

import io.okuri.engine.hold.Progress;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.value.Bytes;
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

    /** What the handler has last reported of one of its messages. */
    default Optional<Progress> progress(int index) {
      return Optional.empty();
    }

    /** The result that the handler had given for one of its messages when it ended. */
    default Optional<Bytes> result(int index) {
      return Optional.empty();
    }
  }

  Run start(List<ClaimedMessage> messages);
}
