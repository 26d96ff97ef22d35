package io.okuri;

import org.jspecify.annotations.Nullable;

/** A queue or its store could not do what was asked. The message holds no secret and no body. */
public class OkuriException extends RuntimeException {
  /** A failure with no underlying exception. */
  public OkuriException(String message) {
    super(message);
  }

  /** A failure that {@code cause} led to. */
  public OkuriException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
