package io.okuri;

import org.jspecify.annotations.Nullable;

/**
 * The change may have been made, may be made later, or may never be. Repeating an ack is harmless.
 * Repeating a send may store the message twice.
 */
public final class UnknownOutcomeException extends OkuriException {
  /** A failure that {@code message} describes, and {@code cause} may explain. */
  public UnknownOutcomeException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
