package io.okuri;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Worker} does with a {@link Job}, or with a list of them.
 *
 * <table>
 *   <caption>What becomes of the message</caption>
 *   <tr><th>The handler<th>The message is
 *   <tr><td>returns<td>acked
 *   <tr><td>returns a future<td>settled as the future turns out
 *   <tr><td>throws {@link RetryLaterException}<td>offered again, with no attempt spent
 *   <tr><td>throws {@link PermanentFailureException}<td>dead-lettered now
 *   <tr><td>throws anything else<td>retried with backoff, and dead-lettered after its last attempt
 * </table>
 *
 * <p>A message can be delivered more than once, so a handler must be idempotent.
 *
 * @param <T> {@code Job} or {@code List<Job>}
 */
@FunctionalInterface
public interface Handler<T> {
  /** Does the work. */
  void handle(T work) throws Exception;

  /**
   * Calls a handler as a worker does, for code that wraps one. It throws what the handler throws.
   * The stage is the handler's own if it returned one, and is otherwise complete.
   */
  static <T> CompletionStage<?> begin(Handler<T> handler, T work) throws Exception {
    // Static, since a proxy would pass an instance method to its target, and never see handle().
    if (handler instanceof Returning<T> returning) {
      Object result = returning.start(work);
      if (result instanceof CompletionStage<?> stage) {
        return stage;
      } else if (result instanceof Future<?> future) {
        future.get();
      } else if (result != null && Returning.isPublisher(result.getClass())) {
        throw new IllegalStateException(
            "the handler returned a publisher, which nobody subscribes to. Return a future");
      }
    } else {
      handler.handle(work);
    }
    return CompletableFuture.completedFuture(null);
  }

  /**
   * A handler that returns something. A {@link CompletionStage} or a {@link Future} is awaited, a
   * reactive publisher is a failure, and any other value is ignored.
   *
   * <p>Java takes a lambda without braces that is passed to {@link MessageQueue#worker} to be of
   * this kind, so that its future is not dropped and its message acked too soon. To call a {@code
   * void} method, write {@code job -> { email(job); }} or, unless it is overloaded, {@code
   * this::email}. A lambda that is declared as a plain {@code Handler} returns nothing, so a future
   * that it makes is not awaited.
   *
   * @param <T> {@code Job} or {@code List<Job>}
   */
  @FunctionalInterface
  interface Returning<T> extends Handler<T> {
    /** Does the work, or starts it. */
    @Nullable Object start(T work) throws Exception;

    /** Starts the work and waits for it. A worker awaits a stage without holding a thread. */
    @Override
    @SuppressWarnings("FunctionalInterfaceMethodChanged") // Being a subtype is what picks this one.
    default void handle(T work) throws Exception {
      Handler.begin(this, work).toCompletableFuture().get();
    }

    /** By name, since okuri does not depend on Reactive Streams. */
    private static boolean isPublisher(Class<?> type) {
      return type.getName().equals("org.reactivestreams.Publisher")
          || type == Flow.Publisher.class
          || Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
              .anyMatch(Returning::isPublisher);
    }
  }
}
