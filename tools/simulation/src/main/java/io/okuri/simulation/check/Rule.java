package io.okuri.simulation.check;

import java.util.List;
import java.util.function.BiConsumer;

/** The check of one promise. */
abstract class Rule {
  final Ledger ledger;
  final Copies copies;
  final Findings findings;

  Rule(String promise, Ledger ledger) {
    this.ledger = ledger;
    this.copies = new Copies(ledger);
    this.findings = new Findings(promise);
  }

  abstract void check();

  /** Visits each pair of rival deliveries of each message, both ways round. */
  final void forRivals(BiConsumer<Delivery, Delivery> visit) {
    for (Story story : ledger.stories()) {
      forPairs(
          story.deliveries(),
          (one, other) -> {
            if (copies.areRivals(one, other)) {
              visit.accept(one, other);
            }
          });
    }
  }

  /** Visits each pair of items, both ways round. */
  static <T> void forPairs(List<T> items, BiConsumer<T, T> visit) {
    for (int i = 0; i < items.size(); i++) {
      for (int j = 0; j < items.size(); j++) {
        if (i != j) {
          visit.accept(items.get(i), items.get(j));
        }
      }
    }
  }
}
