package io.okuri.benchmarks;

import java.util.List;
import java.util.Optional;

/** One measurement, and its target if it has one. */
record Measurement(String what, double value, Unit unit, Optional<Target> target) {
  record Target(String words, boolean met) {}

  static Measurement of(String what, double value, Unit unit) {
    return new Measurement(what, value, unit, Optional.empty());
  }

  Measurement atMost(double limit) {
    return against("≤ ", limit, value <= limit);
  }

  Measurement under(double limit) {
    return against("< ", limit, value < limit);
  }

  Measurement atLeast(double limit) {
    return against("≥ ", limit, value >= limit);
  }

  Measurement between(double least, double most) {
    return against(unit.format(least) + " to ", most, least <= value && value <= most);
  }

  private Measurement against(String sign, double limit, boolean met) {
    return new Measurement(
        what, value, unit, Optional.of(new Target(sign + unit.format(limit), met)));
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
