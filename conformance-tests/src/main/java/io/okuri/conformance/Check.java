package io.okuri.conformance;

import java.util.function.Consumer;

/** A rule, and the experiment that throws a {@link Violation} if a store breaks it. */
record Check(Rule rule, Consumer<Lab> experiment) {
  Check(int number, String statement, String reason, Consumer<Lab> experiment) {
    this(new Rule(number, statement, reason), experiment);
  }
}
