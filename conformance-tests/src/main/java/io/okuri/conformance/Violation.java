package io.okuri.conformance;

import java.util.List;

/** Ends an experiment that has caught the store breaking its rule. */
final class Violation extends RuntimeException {
  private final Outcome.Failed failure;

  Violation(String expected, String seen, List<String> requests) {
    super("expected " + expected + ", and saw " + seen);
    this.failure = new Outcome.Failed(expected, seen, requests);
  }

  Outcome.Failed failure() {
    return failure;
  }
}
