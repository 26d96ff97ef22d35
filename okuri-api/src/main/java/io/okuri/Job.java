package io.okuri;

import java.util.Optional;

/** A message that a {@link Worker} has given to its handler. The worker settles it. */
public interface Job extends QueuedMessage {
  /**
   * Whether the work is no longer wanted: the lease was lost, the maximum run time has passed, or a
   * shutdown has run out of time. What the handler then does settles nothing. Its thread is
   * interrupted too, once all the jobs that it was given are cancelled, and its future is
   * cancelled.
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
}
