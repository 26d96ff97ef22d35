package io.okuri.simulation.check;

import java.util.List;
import java.util.function.BiConsumer;

/** The check of one promise. */
abstract class Rule {
  final History history;
  final MessageCopies copies;
  final ViolationCollector findings;

  Rule(String promise, History history) {
    this.history = history;
    this.copies = new MessageCopies(history);
    this.findings = new ViolationCollector(promise);
  }

  abstract void check();

  /** Visits each pair of rival deliveries of each message, both ways round. */
  final void forRivals(BiConsumer<Delivery, Delivery> visit) {
    for (MessageHistory message : history.messages()) {
      forPairs(
          message.deliveries(),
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
