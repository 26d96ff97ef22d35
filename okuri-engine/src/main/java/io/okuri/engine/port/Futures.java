package io.okuri.engine.port;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.OkuriException;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** The few shapes of asynchronous control flow that the engine needs. */
public final class Futures {

  private Futures() {}

  public static CompletableFuture<Void> done() {
    return completedFuture(null);
  }

  /** Ends a chain. Unlike {@code whenComplete}, it does not swallow a callback's own failure. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public static <T> void when(
      CompletableFuture<T> future, Consumer<T> onValue, Consumer<RuntimeException> onFailure) {
    future.whenComplete(
        (value, failure) -> {
          try {
            if (failure == null) {
              onValue.accept(value);
            } else {
              onFailure.accept(unwrap(failure));
            }
          } catch (RuntimeException | Error bug) {
            UncaughtErrors.report(bug);
          }
        });
  }

  public static void whenDone(CompletableFuture<?> future, Runnable action) {
    when(future, value -> action.run(), failure -> action.run());
  }

  public static <T> void relay(CompletableFuture<T> from, CompletableFuture<T> to) {
    when(from, to::complete, to::completeExceptionally);
  }

  /** Starts a step, turning whatever it throws into a failed future. */
  public static <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> step) {
    try {
      return step.get();
    } catch (RuntimeException | Error e) {
      return failedFuture(e);
    }
  }

  public static <T> CompletableFuture<T> recover(
      CompletableFuture<T> future, Function<RuntimeException, CompletableFuture<T>> recovery) {
    return future.exceptionallyCompose(failure -> recovery.apply(unwrap(failure)));
  }

  /**
   * Goes on in one of two ways. Unlike with {@link #recover}, neither catches the other's failure.
   */
  public static <T, R> CompletableFuture<R> either(
      CompletableFuture<T> future,
      Function<T, CompletableFuture<R>> onValue,
      Function<RuntimeException, CompletableFuture<R>> onFailure) {
    CompletableFuture<R> result = new CompletableFuture<>();
    when(
        future,
        value -> relay(attempt(() -> onValue.apply(value)), result),
        failure -> relay(attempt(() -> onFailure.apply(failure)), result));
    return result;
  }

  /** Waits for all of them, and then fails if any did. */
  public static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .thenApply(over -> futures.stream().map(Futures::valueOf).toList());
  }

  /** As {@link #all}, but its failure does not claim that nothing changed when something has. */
  public static <T> CompletableFuture<List<T>> allOrUnknownOutcome(
      List<CompletableFuture<T>> changes, String partly) {
    return recover(
        all(changes),
        failure -> {
          boolean someMayBeMade =
              changes.stream()
                  .map(
                      change ->
                          change.handle(
                              (value, e) ->
                                  e == null || unwrap(e) instanceof UnknownOutcomeException))
                  .anyMatch(Futures::valueOf);
          return failedFuture(
              someMayBeMade && !(failure instanceof UnknownOutcomeException)
                  ? new UnknownOutcomeException(partly + ": " + failure.getMessage(), failure)
                  : failure);
        });
  }

  /** Runs a step for each item at once, and waits for all of them. */
  public static <I, T> CompletableFuture<List<T>> each(
      Collection<I> items, Function<I, CompletableFuture<T>> step) {
    return all(items.stream().map(item -> attempt(() -> step.apply(item))).toList());
  }

  /** Runs a step for as long as it gives true, in constant stack and memory. */
  public static CompletableFuture<Void> repeat(
      EventLoop loop, Supplier<CompletableFuture<Boolean>> step) {
    CompletableFuture<Void> finished = new CompletableFuture<>();
    repeat(loop, step, finished);
    return finished;
  }

  private static void repeat(
      EventLoop loop, Supplier<CompletableFuture<Boolean>> step, CompletableFuture<Void> finished) {
    when(
        attempt(step),
        again -> {
          if (again) {
            loop.at(loop.now(), () -> repeat(loop, step, finished));
          } else {
            finished.complete(null);
          }
        },
        finished::completeExceptionally);
  }

  /**
   * The value of a future that has completed. It never waits, which on the loop would be for ever.
   */
  private static <T> T valueOf(CompletableFuture<T> completed) {
    return completed.getNow(null);
  }

  public static RuntimeException unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    if (cause != null
        && (failure instanceof CompletionException || failure instanceof ExecutionException)) {
      return unwrap(cause);
    }
    return failure instanceof RuntimeException e ? e : new OkuriException("" + failure, failure);
  }

  public static boolean isRetryable(RuntimeException failure) {
    return failure instanceof StoreException e && e.isRetryable();
  }
}
