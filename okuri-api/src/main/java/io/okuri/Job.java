package io.okuri;

import java.util.Optional;

/** A message that a {@link Worker} has given to its handler. The worker settles it. */
public interface Job extends QueuedMessage {
  /**
   * Whether the work is no longer wanted. Its thread is interrupted too, once all the jobs that it
   * was given are cancelled, and its future is cancelled.
   *
   * <p>If the lease was lost, the maximum run time has passed or a shutdown has run out of time,
   * what the handler then does settles nothing. If someone {@linkplain MessageQueue#cancel
   * cancelled} the job, a handler that returns has still succeeded. So one that gives up should
   * throw, or call {@link #fail}.
   *
   * <p>A loss is known from the bucket, so a worker that cannot reach the store lets its jobs run
   * on.
   */
  boolean isCancelled();

  /** Runs an action when the job is cancelled, or at once if it has been. It must be quick. */
  void onCancel(Runnable action);

  /**
   * Has this job settled as if the handler had thrown {@code reason}, when the handler or its
   * future ends. Only the first call counts, and none after that end. This is how a batch handler
   * fails some jobs and not others. In a FIFO queue the later jobs of the same group are then
   * offered again, so the handler should skip them.
   */
  void fail(Throwable reason);

  /** What {@link #fail} was first called with, if it was. */
  default Optional<Throwable> failure() {
    return Optional.empty();
  }

  /** The queue that it came from. */
  default QueueName queue() {
    throw new UnsupportedOperationException("this job does not know its queue");
  }

  /** Whether a failure now would make it a dead letter. */
  default boolean isLastAttempt() {
    throw new UnsupportedOperationException("this job does not know its queue's limit");
  }

  /**
   * Gives the result, which is stored with the ack if the queue {@linkplain QueueOptions#withKeep
   * keeps records}. The last call before the handler or its future ends counts.
   *
   * @throws IllegalArgumentException if it is larger than {@link Message#MAX_BODY_BYTES}. The job
   *     then becomes a dead letter, even if the handler catches this
   */
  default void setResult(byte[] result) {
    throw new UnsupportedOperationException("this job takes no result");
  }

  /** As {@link #setResult(byte[])}, in UTF-8. */
  default void setResult(String result) {
    setResult(Checks.utf8("the result", result));
  }

  /**
   * Says how far the work has got, from 0 to 100 percent. It is cheap to call often. Other nodes
   * see it about a second later, if the queue {@linkplain QueueOptions#withKeep keeps records}.
   */
  default void setProgress(int percent) {
    setProgress(percent, "");
  }

  /** As {@link #setProgress(int)}, with a note of which the first 200 characters are kept. */
  default void setProgress(int percent, String note) {}
}
