package io.okuri.support;

import io.okuri.StoreException.Kind;

/**
 * What a failed request means.
 *
 * @param explanation one line for a person, which names what to change if anything can be
 * @param mayHaveLanded false only if a write that failed this way has not landed and never will
 */
public record Failure(Kind kind, String explanation, boolean mayHaveLanded) {
  /** The request was not sent, or was turned down for good. */
  public static Failure definite(Kind kind, String explanation) {
    return new Failure(kind, explanation, false);
  }

  /** The request may have reached the server. */
  public static Failure inDoubt(Kind kind, String explanation) {
    return new Failure(kind, explanation, true);
  }
}
