package io.okuri.simulation.check;

import java.util.ArrayList;
import java.util.List;

/** Applies every rule to a run. */
public final class Checker {
  private Checker() {}

  /** The first few violations of each promise. The events may be in any order. */
  public static List<Violation> judge(List<Event> events, Guarantees guarantees) {
    ViolationCollector strays = new ViolationCollector(IntactRule.PROMISE);
    History history = new History(events, guarantees, strays);
    // Most promises hold only up to a salvage.
    long salvage = history.timeOf(Event.Salvaging.class);
    History before =
        salvage == Call.NEVER
            ? history
            : new History(
                events.stream().filter(e -> e.at() < salvage).toList(), guarantees, strays);
    List<Violation> violations = new ArrayList<>(strays.violations());
    for (Rule rule :
        List.of(
            new IntactRule(before),
            salvage == Call.NEVER ? new DurableRule(history) : new SalvagedRule(history),
            new OneAckRule(before),
            new FencedRule(before),
            new OrderedRule(before),
            new DeduplicatedRule(before),
            new TimelyRule(before),
            new ObedientRule(before),
            new LimitedRule(before),
            new TrackedRule(before),
            new CancelledRule(before),
            new ExpiredRule(before),
            new ScheduledRule(history),
            new FairRule(history),
            new VersionedRule(before),
            new CountedRule(before),
            new BoundedRule(history),
            new LiveRule(history))) {
      rule.check();
      violations.addAll(rule.findings.violations());
    }
    return violations;
  }
}
