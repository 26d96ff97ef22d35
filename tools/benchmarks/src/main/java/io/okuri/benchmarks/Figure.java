package io.okuri.benchmarks;

import java.util.List;
import java.util.Optional;

/** One measurement, and its target if it has one. */
record Figure(String what, double value, Unit unit, Optional<Target> target) {
  record Target(String words, boolean met) {}

  static Figure of(String what, double value, Unit unit) {
    return new Figure(what, value, unit, Optional.empty());
  }

  Figure atMost(double limit) {
    return against("≤ ", limit, value <= limit);
  }

  Figure under(double limit) {
    return against("< ", limit, value < limit);
  }

  Figure atLeast(double limit) {
    return against("≥ ", limit, value >= limit);
  }

  private Figure against(String sign, double limit, boolean met) {
    return new Figure(what, value, unit, Optional.of(new Target(sign + unit.format(limit), met)));
  }

  boolean missed() {
    return target.isPresent() && !target.get().met();
  }

  List<String> row() {
    String verdict = missed() ? "**missed**" : "met";
    return List.of(
        what,
        unit.format(value),
        target.map(Target::words).orElse(""),
        target.isPresent() ? verdict : "");
  }
}
