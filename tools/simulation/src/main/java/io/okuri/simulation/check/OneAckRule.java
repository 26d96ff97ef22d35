package io.okuri.simulation.check;

/** At most one ack of a message succeeds, and no claim on it is granted afterwards. */
final class OneAckRule extends Rule {
  OneAckRule(History history) {
    super("One ack", history);
  }

  @Override
  void check() {
    forRivals(
        (one, other) -> {
          if (one.wasAcked() && other.wasAcked()) {
            findings.add("two acks succeeded", history.historyOf(one));
          } else if (one.wasAcked() && copies.precedes(one, other)) {
            findings.add("it was claimed after the claim that was acked", history.historyOf(one));
          }
        });
    history.deliveries().forEach(this::check);
  }

  private void check(Delivery delivery) {
    MessageHistory message = history.historyOf(delivery);
    if (delivery.settlements().stream().filter(s -> s.applied() && s.isFinal()).count() > 1) {
      findings.add("one receipt settled it twice", message);
    }
    if (delivery.wasAcked()
        && copies.isOriginal(delivery)
        && message.deliveries().stream()
            .anyMatch(other -> !other.place().equals(delivery.place()))) {
      findings.add("it was acked, and was moved to another queue too", message);
    }
  }
}
