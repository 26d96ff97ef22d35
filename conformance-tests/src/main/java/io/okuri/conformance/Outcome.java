package io.okuri.conformance;

import java.util.List;

/** How a rule's check ended. */
public sealed interface Outcome {
  /** The store kept the rule. */
  record Passed() implements Outcome {}

  /**
   * The store broke the rule.
   *
   * @param requests the last requests that bear on it, each with its reply, in the order begun
   */
  record Failed(String expected, String seen, List<String> requests) implements Outcome {
    /** Copies the list. */
    public Failed {
      requests = List.copyOf(requests);
    }
  }

  /** Nothing was shown either way: the store stopped answering or denied access, say. */
  record NotRun(String cause) implements Outcome {}
}
