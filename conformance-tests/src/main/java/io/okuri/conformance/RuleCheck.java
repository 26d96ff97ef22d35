package io.okuri.conformance;

import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A rule, and the experiment that throws a {@link Violation} if a store breaks it.
 *
 * @param hook what an optional rule cannot be checked without
 */
record RuleCheck(Rule rule, Optional<Hook> hook, Consumer<RuleContext> experiment) {
  RuleCheck(int number, String statement, String reason, Consumer<RuleContext> experiment) {
    this(new Rule(number, statement, reason, true), Optional.empty(), experiment);
  }

  <H extends Hook> RuleCheck(
      int number, String statement, String reason, H hook, BiConsumer<RuleContext, H> experiment) {
    this(
        new Rule(number, statement, reason, false),
        Optional.of(hook),
        context -> experiment.accept(context, hook));
  }
}
