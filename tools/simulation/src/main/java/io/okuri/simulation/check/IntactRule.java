package io.okuri.simulation.check;

import java.util.Objects;
import java.util.Optional;

/** What is delivered is what was sent, and a send that failed or was a repeat left nothing. */
final class IntactRule extends Rule {
  static final String PROMISE = "Intact";

  IntactRule(History history) {
    super(PROMISE, history);
  }

  @Override
  void check() {
    for (MessageHistory messageHistory : history.messages()) {
      if (messageHistory.isStored()
          && messageHistory.accepted().isEmpty()
          && !messageHistory.call().isUnknown()) {
        findings.add(
            "it was delivered, though its sender was told that it was not stored", messageHistory);
      }
      messageHistory.deliveries().forEach(delivery -> check(messageHistory, delivery));
    }
  }

  private void check(MessageHistory messageHistory, Delivery delivery) {
    DeliveredMessage seen = delivery.message();
    if (seen.digest() != messageHistory.send().digest()
        || !Objects.equals(seen.group(), messageHistory.send().group())
        || !seen.sentAt().equals(messageHistory.deliveries().get(0).message().sentAt())
        || !messageHistory.id().equals(Optional.of(seen.id()))) {
      findings.add("it changed on the way", messageHistory);
    }
    if (seen.diedAfter() == null
        && !copies.mayBeRedriven(delivery)
        && !copies.isOriginal(delivery)) {
      findings.add("it turned up in a queue that it was never sent to", messageHistory);
    }
    if (copies.isOriginal(delivery)
        && messageHistory
            .accepted()
            .filter(s -> !Objects.equals(s.sequence(), seen.sequence()))
            .isPresent()) {
      findings.add("its sequence number is not the one that its sender was given", messageHistory);
    }
  }
}
