package io.okuri.simulation.check;

/** At most one ack of a message succeeds, and no claim on it is granted afterwards. */
final class OneAck extends Rule {
  OneAck(Ledger ledger) {
    super("One ack", ledger);
  }

  @Override
  void check() {
    forRivals(
        (one, other) -> {
          if (one.wasAcked() && other.wasAcked()) {
            findings.add("two acks succeeded", ledger.storyOf(one));
          } else if (one.wasAcked() && copies.precedes(one, other)) {
            findings.add("it was claimed after the claim that was acked", ledger.storyOf(one));
          }
        });
    ledger.deliveries().forEach(this::check);
  }

  private void check(Delivery delivery) {
    Story story = ledger.storyOf(delivery);
    if (delivery.settlements().stream().filter(s -> s.applied() && s.isFinal()).count() > 1) {
      findings.add("one receipt settled it twice", story);
    }
    if (delivery.wasAcked()
        && copies.isOriginal(delivery)
        && story.deliveries().stream().anyMatch(other -> !other.place().equals(delivery.place()))) {
      findings.add("it was acked, and was moved to another queue too", story);
    }
  }
}
