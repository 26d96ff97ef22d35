package io.okuri;

import java.time.Duration;

/** Thrown by a {@link Handler} to put a message off without spending one of its attempts. */
public final class RetryLaterException extends RuntimeException {
  /** That of release 0.1. */
  private static final long serialVersionUID = -1379238210969438902L;

  private final Duration delay;
  private final boolean wholeQueue;

  /** Has the message offered again after {@code delay}. */
  public RetryLaterException(Duration delay) {
    this(delay, false);
  }

  private RetryLaterException(Duration delay, boolean wholeQueue) {
    super("retry in " + Durations.format(Checks.delay(delay)));
    this.delay = delay;
    this.wholeQueue = wholeQueue;
  }

  /**
   * Also {@linkplain QueueAdmin#holdBack holds the whole queue back} for {@code delay}, on every
   * node: the answer to a 429. In a queue of format 1 only the message waits, and the node warns.
   */
  public static RetryLaterException forWholeQueue(Duration delay) {
    return new RetryLaterException(delay, true);
  }

  /** Whether it was made by {@link #forWholeQueue}. */
  public boolean isForWholeQueue() {
    return wholeQueue;
  }

  /** How long the message waits. */
  public Duration delay() {
    return delay;
  }
}
