package io.okuri.simulation.check;

import java.util.ArrayList;
import java.util.List;

/** Applies every rule to a run. */
public final class Checker {
  private Checker() {}

  /** The first few violations of each promise. The events may be in any order. */
  public static List<Violation> judge(List<Event> events, Terms terms) {
    Findings strays = new Findings(Intact.PROMISE);
    Ledger ledger = new Ledger(events, terms, strays);
    // Most promises hold only up to a salvage.
    long salvage = ledger.timeOf(Event.Salvaging.class);
    Ledger before =
        salvage == Call.NEVER
            ? ledger
            : new Ledger(events.stream().filter(e -> e.at() < salvage).toList(), terms, strays);
    List<Violation> violations = new ArrayList<>(strays.violations());
    for (Rule rule :
        List.of(
            new Intact(before),
            salvage == Call.NEVER ? new Durable(ledger) : new Salvaged(ledger),
            new OneAck(before),
            new Fenced(before),
            new Ordered(before),
            new Deduplicated(before),
            new Timely(before),
            new Obedient(before),
            new Bounded(ledger),
            new Live(ledger))) {
      rule.check();
      violations.addAll(rule.findings.violations());
    }
    return violations;
  }
}
