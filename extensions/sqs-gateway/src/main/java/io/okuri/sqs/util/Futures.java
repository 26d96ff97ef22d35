package io.okuri.sqs.util;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What {@link CompletableFuture} lacks. */
public final class Futures {
  private Futures() {}

  /** Gives what {@code start} throws as a failed future. */
  public static <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> start) {
    try {
      return start.get();
    } catch (RuntimeException e) {
      return failedFuture(e);
    }
  }

  public static boolean hasSucceeded(CompletableFuture<?> future) {
    return future.isDone() && !future.isCompletedExceptionally();
  }

  /** Completes when each has, one way or the other. */
  public static CompletableFuture<Boolean> allOver(List<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .handle((ignored, failure) -> true);
  }

  /** Ends a chain. Neither action may throw, since nobody would hear of it. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public static <T> void when(
      CompletableFuture<T> future, Consumer<T> succeeded, Consumer<Throwable> failed) {
    future.whenComplete(
        (value, failure) -> {
          if (failure == null) {
            succeeded.accept(value);
          } else {
            failed.accept(cause(failure));
          }
        });
  }

  /** Turns one kind of failure into a value. */
  public static <T> CompletableFuture<T> recover(
      CompletableFuture<T> future, Class<? extends Throwable> kind, Supplier<T> instead) {
    return future.exceptionallyCompose(
        failure ->
            kind.isInstance(cause(failure))
                ? completedFuture(instead.get())
                : failedFuture(failure));
  }

  public static Throwable cause(Throwable failure) {
    return failure instanceof CompletionException
        ? requireNonNullElse(failure.getCause(), failure)
        : failure;
  }
}
