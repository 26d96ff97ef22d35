package io.okuri.simulation.check;

import static java.util.Comparator.comparingLong;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Collects the violations of one promise. */
final class ViolationCollector {
  /** One bug usually shows many times over. */
  private static final int ENOUGH = 3;

  private final String promise;
  private final List<Violation> violations = new ArrayList<>();

  ViolationCollector(String promise) {
    this.promise = promise;
  }

  void add(String what, Call... calls) {
    add(what, Stream.of(calls));
  }

  void add(String what, MessageHistory message, Call... more) {
    add(message.label() + ": " + what, Stream.concat(message.calls(), Stream.of(more)));
  }

  void add(String what, MessageHistory one, MessageHistory other) {
    add(
        one.label() + " and " + other.label() + ": " + what,
        Stream.concat(one.calls(), other.calls()));
  }

  List<Violation> violations() {
    return violations;
  }

  private void add(String what, Stream<Call> calls) {
    if (violations.size() < ENOUGH) {
      List<String> evidence =
          calls.distinct().sorted(comparingLong(Call::begin)).map(Call::toString).toList();
      violations.add(new Violation(promise, what, evidence));
    }
  }
}
