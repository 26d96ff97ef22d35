package io.okuri.conformance;

/** Ends an experiment that can show nothing either way. */
final class Inconclusive extends RuntimeException {
  Inconclusive(String cause) {
    super(cause);
  }

  /** For whoever has caught an {@link InterruptedException}. Sets the flag again. */
  static Inconclusive interrupted() {
    Thread.currentThread().interrupt();
    return new Inconclusive("the run was interrupted");
  }
}
