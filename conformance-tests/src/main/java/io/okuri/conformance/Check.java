package io.okuri.conformance;

import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A rule, and the experiment that throws a {@link Violation} if a store breaks it.
 *
 * @param hook what an optional rule cannot be checked without
 */
record Check(Rule rule, Optional<Hook> hook, Consumer<Lab> experiment) {
  Check(int number, String statement, String reason, Consumer<Lab> experiment) {
    this(new Rule(number, statement, reason, true), Optional.empty(), experiment);
  }

  Check(int number, String statement, String reason, Hook hook, BiConsumer<Lab, Hook> experiment) {
    this(
        new Rule(number, statement, reason, false),
        Optional.of(hook),
        lab -> experiment.accept(lab, hook));
  }
}
