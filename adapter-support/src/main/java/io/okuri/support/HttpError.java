package io.okuri.support;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.THROTTLED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;

import io.okuri.StoreException.Kind;

/**
 * A reply whose status is not the success that was expected.
 *
 * @param code the provider's name for the error. Empty from a server on the way
 * @param text what is safe to repeat of the server's words, or empty
 */
public record HttpError(int status, String code, String text) {
  /** What the status means on any server. A provider's code may say more. */
  public Kind kind() {
    return switch (status) {
      case 401, 403, 407 -> FORBIDDEN;
      // A server answers 499 when it takes the client to have gone, whatever it had done by then.
      case 408, 499 -> UNAVAILABLE;
      // A conflict that is not a race, such as a lock on the bucket, has a code of its own.
      case 409 -> code.isEmpty() ? UNAVAILABLE : REJECTED;
      case 429 -> THROTTLED;
      case 501 -> REJECTED;
      default -> status >= 500 ? UNAVAILABLE : REJECTED;
    };
  }

  /** A write may have landed unless the server turned it down for good. */
  public Failure failure(Kind kind, String explanation) {
    return new Failure(kind, explanation, kind == UNAVAILABLE || kind == THROTTLED || status < 300);
  }

  @Override
  public String toString() {
    String words = Causes.oneLine(text);
    return Causes.oneLine(status + " " + code) + (words.isEmpty() ? "" : " (" + words + ")");
  }
}
