package io.okuri.simulation.check;

import java.util.List;

/** A pause, a purge and the limit on attempts do what they say. */
final class ObedientRule extends Rule {
  ObedientRule(History history) {
    super("Obedient", history);
  }

  @Override
  void check() {
    history.deliveries().forEach(this::check);
  }

  private void check(Delivery delivery) {
    MessageHistory message = history.historyOf(delivery);
    for (Call pause :
        finishedBefore(Request.Admin.PAUSE, delivery.place(), delivery.claimedAfter())) {
      if (!history.mayHave(Request.Admin.RESUME, pause.place(), pause.begin(), delivery.seenAt())) {
        findings.add("it was claimed during a pause", message, pause);
      }
    }
    for (Call purge :
        finishedBefore(Request.Admin.PURGE, delivery.place(), delivery.validAfter())) {
      if (copies.isOriginal(delivery) && message.storedBy() < purge.begin()) {
        findings.add("it outlived a purge", message, purge);
      }
    }
    for (Call delete :
        finishedBefore(Request.Admin.DELETE, delivery.place(), delivery.validAfter())) {
      findings.add("it outlived its queue", message, delete);
    }
    checkAttempts(message, delivery);
  }

  private void checkAttempts(MessageHistory message, Delivery delivery) {
    Integer diedAfter = delivery.message().diedAfter();
    if (copies.isOriginal(delivery)
        && delivery.message().attempt() > history.guarantees().mostAttempts()) {
      findings.add("it had more attempts than its queue allows", message);
    }
    if (diedAfter != null
        && diedAfter > 0
        && diedAfter < history.guarantees().fewestAttempts()
        && message.deliveries().stream().noneMatch(d -> d.mayHaveHad(Verdict.BURY))) {
      findings.add("it became a dead letter with attempts to spare", message);
    }
  }

  private List<Call> finishedBefore(Request.Admin kind, QueueIncarnation place, long time) {
    return history.admin(kind).stream()
        .filter(call -> call.succeeded() && call.end() < time && call.place().equals(place))
        .toList();
  }
}
