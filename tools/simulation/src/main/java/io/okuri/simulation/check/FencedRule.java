package io.okuri.simulation.check;

/** A receipt works until its message is settled or claimed again, and never after that. */
final class FencedRule extends Rule {
  FencedRule(History history) {
    super("Fenced", history);
  }

  @Override
  void check() {
    forRivals(
        (one, other) -> {
          if (copies.precedes(one, other) && copies.precedes(other, one)) {
            findings.add("a receipt worked after a newer claim", history.historyOf(one));
          }
        });
    history.deliveries().forEach(d -> d.settlements().forEach(settlement -> check(d, settlement)));
  }

  private void check(Delivery delivery, Settlement settlement) {
    MessageHistory message = history.historyOf(delivery);
    boolean atHome = settlement.call().place().equals(delivery.place());
    if (settlement.applied() && !atHome) {
      findings.add("a receipt worked in another incarnation of its queue", message);
    }
    if (settlement.applied()
        && delivery.settlements().stream()
            .anyMatch(s -> s.applied() && s.isFinal() && s.call().end() < settlement.begin())) {
      findings.add("a receipt worked after it had been used up", message);
    }
    if (settlement.result() == Settlement.Result.STALE
        && atHome
        && !mayBeOvertaken(delivery, settlement.call().end())) {
      findings.add("a receipt that nobody had overtaken was called stale", message);
    }
  }

  private boolean mayBeOvertaken(Delivery delivery, long by) {
    long expiry =
        history.slack().stream()
            .map(slack -> TimelyRule.hiddenUntil(delivery, by, false) - slack)
            .reduce(delivery.claimedAfter(), Math::max);
    return delivery.settlements().stream()
            .anyMatch(s -> s.isFinal() && s.mayHaveApplied() && s.begin() < by)
        || history.mayHave(Request.Admin.PURGE, delivery.place(), delivery.claimedAfter(), by)
        || ((expiry < by || history.guarantees().firstFormat() == 1)
            && history.mayBeCancelled(history.historyOf(delivery), by))
        // Its own receive counts: a coordinator that was given up on may claim for it once more.
        || (expiry < by && history.takers(delivery.place(), expiry, by).findAny().isPresent());
  }
}
