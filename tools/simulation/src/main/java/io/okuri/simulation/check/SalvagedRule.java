package io.okuri.simulation.check;

/**
 * A salvage may repeat and reorder messages, but neither loses nor changes one that is readable.
 */
final class SalvagedRule extends Rule {
  SalvagedRule(History history) {
    super("Salvaged", history);
  }

  @Override
  void check() {
    for (MessageHistory message : history.messages()) {
      if (message.deliveries().stream()
          .anyMatch(d -> d.message().digest() != message.send().digest())) {
        findings.add("it changed on the way", message);
      }
      if (history.drained()
          && message.isStored()
          && message.deliveries().stream().noneMatch(delivery -> delivery.mayHaveHad(Verdict.ACK))
          && !DurableRule.mayBeDiscarded(history, message)) {
        findings.add("the queues are empty, and nobody acked it", message);
      }
    }
  }
}
