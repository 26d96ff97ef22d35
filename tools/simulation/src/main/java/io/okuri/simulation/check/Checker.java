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
    List<Violation> violations = new ArrayList<>(strays.violations());
    for (Rule rule :
        List.of(
            new Intact(ledger),
            new Durable(ledger),
            new OneAck(ledger),
            new Fenced(ledger),
            new Ordered(ledger),
            new Deduplicated(ledger),
            new Timely(ledger),
            new Obedient(ledger),
            new Bounded(ledger),
            new Live(ledger))) {
      rule.check();
      violations.addAll(rule.findings.violations());
    }
    return violations;
  }
}
