package io.okuri.conformance;

/** What an optional rule needs and the kit cannot make. Its text names it in a sentence. */
sealed interface Hook permits FailureHook, Hook.Proxy {
  /** A client that reaches its server through the kit's {@link FaultProxy}. */
  enum Proxy implements Hook {
    CLIENT;

    @Override
    public String toString() {
      return "a client that goes through the kit's proxy";
    }
  }
}
