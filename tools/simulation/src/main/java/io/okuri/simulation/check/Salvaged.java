package io.okuri.simulation.check;

/**
 * A salvage may repeat and reorder messages, but neither loses nor changes one that is readable.
 */
final class Salvaged extends Rule {
  Salvaged(Ledger ledger) {
    super("Salvaged", ledger);
  }

  @Override
  void check() {
    for (Story story : ledger.stories()) {
      if (story.deliveries().stream()
          .anyMatch(d -> d.message().digest() != story.send().digest())) {
        findings.add("it changed on the way", story);
      }
      if (ledger.drained()
          && story.isStored()
          && story.deliveries().stream().noneMatch(delivery -> delivery.mayHaveHad(Verdict.ACK))
          && !Durable.mayBeDiscarded(ledger, story)) {
        findings.add("the queues are empty, and nobody acked it", story);
      }
    }
  }
}
