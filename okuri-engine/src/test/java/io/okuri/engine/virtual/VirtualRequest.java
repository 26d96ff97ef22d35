package io.okuri.engine.virtual;

import io.okuri.StoreException;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.StorePort;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One request's trip to the store and back, and what each {@link RequestFault} does to it. */
public final class VirtualRequest<T> {
  /** Where a request goes, and how long each direction takes. */
  public interface Route<T> {
    /** Runs {@code arrival} when a request that leaves after {@code delay} reaches the store. */
    void travel(Duration delay, Runnable arrival);

    /** Applies the request to the store, and gives a future that is already complete. */
    CompletableFuture<T> apply();

    Duration replyLatency();
  }

  private final VirtualProcess process;
  private final StorePort.Verb verb;
  private final Route<T> route;
  private final CompletableFuture<T> reply = new CompletableFuture<>();

  public VirtualRequest(VirtualProcess process, StorePort.Verb verb, Route<T> route) {
    this.process = process;
    this.verb = verb;
    this.route = route;
  }

  /** Completes in a turn of the process, or never. */
  public CompletableFuture<T> reply() {
    return reply;
  }

  public void send() {
    land(Duration.ZERO, this::answer);
  }

  /**
   * Sends it with a fault.
   *
   * @param stall how long the fault delays the request, its reply or its timeout
   * @param released what a held or late request, or a held reply, awaits before its stall begins
   */
  public void send(RequestFault fault, Duration stall, CompletableFuture<?> released) {
    Runnable effect =
        switch (fault) {
          case REQUEST_LOST -> () -> timeOut(stall);
          case REPLY_LOST -> () -> land(Duration.ZERO, lost -> timeOut(stall));
          case LANDS_LATE ->
              () -> {
                timeOut(Duration.ZERO);
                Futures.whenDone(released, () -> land(stall, unheard -> {}));
              };
          case REFUSED_BY_ITS_OWN_ECHO ->
              () -> land(Duration.ZERO, first -> land(stall, this::answer));
          case REFUSED_IN_A_RACE -> () -> answerWrite(new WriteResult.Refused());
          case THROTTLED -> () -> refuse(StoreException.Kind.THROTTLED, "429");
          case UNAVAILABLE -> () -> refuse(StoreException.Kind.UNAVAILABLE, "503");
          case FORBIDDEN -> () -> refuse(StoreException.Kind.FORBIDDEN, "403");
          case REQUEST_HELD -> () -> Futures.whenDone(released, () -> land(stall, this::answer));
          case REPLY_HELD ->
              () -> land(Duration.ZERO, result -> answerLate(result, stall, released));
          case SILENCE -> () -> land(Duration.ZERO, unheard -> {});
          case PAUSE ->
              () -> {
                process.pauseFor(stall);
                land(stall, this::answer);
              };
          case CRASH_BEFORE -> process::kill;
          case CRASH_AFTER ->
              () -> {
                process.kill();
                land(stall, unheard -> {});
              };
        };
    effect.run();
  }

  private void land(Duration delay, Consumer<T> then) {
    route.travel(delay, () -> Futures.when(route.apply(), then, e -> fail(Duration.ZERO, e)));
  }

  private void answer(T result) {
    process.after(route.replyLatency(), () -> reply.complete(result));
  }

  private void answerLate(T result, Duration stall, CompletableFuture<?> released) {
    Futures.whenDone(released, () -> process.after(stall, () -> answer(result)));
  }

  @SuppressWarnings("unchecked") // Only a PUT is answered in this way.
  private void answerWrite(WriteResult result) {
    answer((T) result);
  }

  private void refuse(StoreException.Kind kind, String status) {
    fail(Duration.ZERO, new StoreException(kind, status));
  }

  private void fail(Duration delay, RuntimeException failure) {
    process.after(delay.plus(route.replyLatency()), () -> reply.completeExceptionally(failure));
  }

  private void timeOut(Duration delay) {
    StoreException timeout = new StoreException(StoreException.Kind.UNAVAILABLE, "timed out");
    if (verb == StorePort.Verb.PUT) {
      process.after(delay, () -> answerWrite(new WriteResult.Unknown(timeout)));
    } else {
      fail(delay, timeout);
    }
  }
}
