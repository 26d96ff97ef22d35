package io.okuri;

import java.time.Duration;

/** Thrown by a {@link Handler} to put a message off without spending one of its attempts. */
public final class RetryLaterException extends RuntimeException {
  private final Duration delay;

  /** Has the message offered again after {@code delay}. */
  public RetryLaterException(Duration delay) {
    super("retry in " + Durations.format(Checks.delay(delay)));
    this.delay = delay;
  }

  /** How long the message waits. */
  public Duration delay() {
    return delay;
  }
}
