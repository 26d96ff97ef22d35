package io.okuri.simulation.soak;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The rules that were broken, each with a count and its first example. Thread-safe. */
final class Violations {
  enum Rule {
    HEAP,
    THREADS,
    REQUESTS,
    LATE_CALL,
    STALE_REQUEST,
    UNSETTLED,
    CRASH,
    COVERAGE
  }

  private record Tally(String first, long count) {}

  private final Map<Rule, Tally> broken = new EnumMap<>(Rule.class);

  synchronized void add(Rule rule, String example) {
    broken.merge(rule, new Tally(example, 1), (old, one) -> new Tally(old.first, old.count + 1));
  }

  synchronized List<Rule> rules() {
    return List.copyOf(broken.keySet());
  }

  synchronized List<String> lines() {
    return broken.entrySet().stream()
        .map(e -> "%s (%d): %s".formatted(e.getKey(), e.getValue().count, e.getValue().first))
        .toList();
  }
}
