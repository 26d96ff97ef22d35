package io.okuri;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A request to the store failed. The message names the operation and the key, and no secret. */
public final class StoreException extends OkuriException {
  /** Why a request failed. */
  public enum Kind {
    /** No connection, a timeout or a server error. */
    UNAVAILABLE,
    /** The store asked for fewer requests. */
    THROTTLED,
    /** The credentials are missing, wrong or not allowed to do this. */
    FORBIDDEN,
    /** The bucket or container does not exist. */
    NO_BUCKET,
    /** Anything else that the same request would meet again. */
    REJECTED
  }

  private final Kind kind;

  /** A failure with no underlying exception. */
  public StoreException(Kind kind, String message) {
    this(kind, message, null);
  }

  /** A failure that translates {@code cause}. */
  public StoreException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = requireNonNull(kind);
  }

  /** Why the request failed. */
  public Kind kind() {
    return kind;
  }

  /** Whether trying again, after a pause, can help. */
  public boolean isRetryable() {
    return kind == Kind.UNAVAILABLE || kind == Kind.THROTTLED;
  }
}
