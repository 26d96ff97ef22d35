package io.okuri.simulation.check;

/** A receipt works until its message is settled or claimed again, and never after that. */
final class Fenced extends Rule {
  Fenced(Ledger ledger) {
    super("Fenced", ledger);
  }

  @Override
  void check() {
    forRivals(
        (one, other) -> {
          if (copies.precedes(one, other) && copies.precedes(other, one)) {
            findings.add("a receipt worked after a newer claim", ledger.storyOf(one));
          }
        });
    ledger.deliveries().forEach(d -> d.settlements().forEach(settlement -> check(d, settlement)));
  }

  private void check(Delivery delivery, Settlement settlement) {
    Story story = ledger.storyOf(delivery);
    boolean atHome = settlement.call().place().equals(delivery.place());
    if (settlement.applied() && !atHome) {
      findings.add("a receipt worked in another incarnation of its queue", story);
    }
    if (settlement.applied()
        && delivery.settlements().stream()
            .anyMatch(s -> s.applied() && s.isFinal() && s.call().end() < settlement.begin())) {
      findings.add("a receipt worked after it had been used up", story);
    }
    if (settlement.result() == Settlement.Result.STALE
        && atHome
        && !mayBeOvertaken(delivery, settlement.call().end())) {
      findings.add("a receipt that nobody had overtaken was called stale", story);
    }
  }

  private boolean mayBeOvertaken(Delivery delivery, long by) {
    long expiry =
        ledger.slack().stream()
            .map(slack -> Timely.hiddenUntil(delivery, by, false) - slack)
            .reduce(delivery.claimedAfter(), Math::max);
    return delivery.settlements().stream()
            .anyMatch(s -> s.isFinal() && s.mayHaveApplied() && s.begin() < by)
        || ledger.mayHave(Request.Admin.PURGE, delivery.place(), delivery.claimedAfter(), by)
        || (expiry < by
            && ledger
                .takers(delivery.place(), expiry, by)
                .anyMatch(c -> c.id() != delivery.call().id()));
  }
}
