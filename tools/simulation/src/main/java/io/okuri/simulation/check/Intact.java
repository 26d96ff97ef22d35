package io.okuri.simulation.check;

import java.util.Objects;
import java.util.Optional;

/** What is delivered is what was sent, and a send that failed or was a repeat left nothing. */
final class Intact extends Rule {
  static final String PROMISE = "Intact";

  Intact(Ledger ledger) {
    super(PROMISE, ledger);
  }

  @Override
  void check() {
    for (Story story : ledger.stories()) {
      if (story.isStored() && story.accepted().isEmpty() && !story.call().isUnknown()) {
        findings.add("it was delivered, though its sender was told that it was not stored", story);
      }
      story.deliveries().forEach(delivery -> check(story, delivery));
    }
  }

  private void check(Story story, Delivery delivery) {
    Sighting seen = delivery.message();
    if (seen.digest() != story.send().digest()
        || !Objects.equals(seen.group(), story.send().group())
        || !seen.sentAt().equals(story.deliveries().get(0).message().sentAt())
        || !story.id().equals(Optional.of(seen.id()))) {
      findings.add("it changed on the way", story);
    }
    if (seen.diedAfter() == null
        && !copies.mayBeRedriven(delivery)
        && !copies.isOriginal(delivery)) {
      findings.add("it turned up in a queue that it was never sent to", story);
    }
    if (copies.isOriginal(delivery)
        && story
            .accepted()
            .filter(s -> !Objects.equals(s.sequence(), seen.sequence()))
            .isPresent()) {
      findings.add("its sequence number is not the one that its sender was given", story);
    }
  }
}
