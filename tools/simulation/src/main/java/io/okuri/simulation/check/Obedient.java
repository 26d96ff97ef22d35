package io.okuri.simulation.check;

import java.util.List;

/** A pause, a purge and the limit on attempts do what they say. */
final class Obedient extends Rule {
  Obedient(Ledger ledger) {
    super("Obedient", ledger);
  }

  @Override
  void check() {
    ledger.deliveries().forEach(this::check);
  }

  private void check(Delivery delivery) {
    Story story = ledger.storyOf(delivery);
    for (Call pause :
        finishedBefore(Request.Admin.PAUSE, delivery.place(), delivery.claimedAfter())) {
      if (!ledger.mayHave(Request.Admin.RESUME, pause.place(), pause.begin(), delivery.seenAt())) {
        findings.add("it was claimed during a pause", story, pause);
      }
    }
    for (Call purge :
        finishedBefore(Request.Admin.PURGE, delivery.place(), delivery.validAfter())) {
      if (copies.isOriginal(delivery) && story.storedBy() < purge.begin()) {
        findings.add("it outlived a purge", story, purge);
      }
    }
    for (Call delete :
        finishedBefore(Request.Admin.DELETE, delivery.place(), delivery.validAfter())) {
      findings.add("it outlived its queue", story, delete);
    }
    checkAttempts(story, delivery);
  }

  private void checkAttempts(Story story, Delivery delivery) {
    Integer diedAfter = delivery.message().diedAfter();
    if (copies.isOriginal(delivery)
        && delivery.message().attempt() > ledger.terms().mostAttempts()) {
      findings.add("it had more attempts than its queue allows", story);
    }
    if (diedAfter != null
        && diedAfter < ledger.terms().fewestAttempts()
        && story.deliveries().stream().noneMatch(d -> d.mayHaveHad(Verdict.BURY))) {
      findings.add("it became a dead letter with attempts to spare", story);
    }
  }

  private List<Call> finishedBefore(Request.Admin kind, Place place, long time) {
    return ledger.admin(kind).stream()
        .filter(call -> call.succeeded() && call.end() < time && call.place().equals(place))
        .toList();
  }
}
