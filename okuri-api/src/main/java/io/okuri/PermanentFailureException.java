package io.okuri;

import static java.util.Objects.requireNonNull;

/** Thrown by a {@link Handler} when no retry can help. The message is dead-lettered at once. */
public final class PermanentFailureException extends RuntimeException {
  /** The reason becomes the dead letter's {@linkplain DeadLetter#error error}. */
  public PermanentFailureException(String reason) {
    super(requireNonNull(reason));
  }

  /** As {@link #PermanentFailureException(String)}, with a cause that follows the reason. */
  public PermanentFailureException(String reason, Throwable cause) {
    super(requireNonNull(reason), cause);
  }
}
