package io.okuri.support;

import static io.okuri.StoreException.Kind.REJECTED;

import io.okuri.StoreException.Kind;
import org.jspecify.annotations.Nullable;

/** A request failed before any of it was sent. The message is fit to show. */
public final class NotSentException extends RuntimeException {
  private final Kind kind;

  /** The cause's own message is never shown, as it may quote a secret. */
  public NotSentException(Kind kind, String explanation, @Nullable Throwable cause) {
    super(explanation, cause);
    this.kind = kind;
  }

  /** For a request to a store that has been closed. */
  public static NotSentException closed() {
    return new NotSentException(REJECTED, "the store is closed", null);
  }

  Failure failure() {
    return Failure.definite(kind, String.valueOf(getMessage()));
  }
}
