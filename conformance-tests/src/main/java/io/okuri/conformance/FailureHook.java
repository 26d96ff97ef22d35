package io.okuri.conformance;

import io.okuri.StoreException.Kind;

/** A client that the kit cannot make for itself, and whose every request must fail in one way. */
enum FailureHook implements Hook {
  DENIED("a client that is denied access", Kind.FORBIDDEN),
  MISSING_BUCKET("a client of a missing bucket", Kind.NO_BUCKET);

  private final String client;
  private final Kind failure;

  FailureHook(String client, Kind failure) {
    this.client = client;
    this.failure = failure;
  }

  Kind failure() {
    return failure;
  }

  @Override
  public String toString() {
    return client;
  }
}
