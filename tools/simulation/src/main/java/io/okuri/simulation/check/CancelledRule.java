package io.okuri.simulation.check;

import java.time.Duration;
import java.util.Set;

/**
 * A cancelled message is never claimed again, never becomes a dead letter, and if it is running its
 * handler is told.
 */
final class CancelledRule extends Rule {
  private static final long SIGNAL_TIME = Duration.ofSeconds(2).toNanos();

  /** A job that was told while it waited for a thread ends as it begins. */
  private static final long AT_ONCE = Duration.ofMillis(1).toNanos();

  CancelledRule(History history) {
    super("Cancelled", history);
  }

  @Override
  void check() {
    for (MessageHistory message : history.messages()) {
      for (Call cancel : history.byId(Request.ById.Action.CANCEL, message)) {
        if (cancel.reply() instanceof Reply.Found found
            && Set.of("CANCELLED", "SIGNALLED").contains(found.answer())) {
          message
              .deliveries()
              .forEach(
                  delivery -> check(message, cancel, found.answer().equals("SIGNALLED"), delivery));
        }
      }
    }
  }

  private void check(MessageHistory message, Call cancel, boolean signalled, Delivery delivery) {
    if (delivery.message().diedAfter() != null && history.admin(Request.Admin.REDRIVE).isEmpty()) {
      findings.add("it was cancelled, and became a dead letter too", message, cancel);
    }
    if (!copies.isSole(delivery)) {
      return;
    }
    boolean timely = history.guarantees().leasesHold();
    long heldAfter =
        signalled
            ? delivery.claimedAfter()
            : timely && delivery.isJob() ? delivery.seenAt() : delivery.validAfter();
    if (heldAfter > cancel.end()) {
      findings.add("it was delivered after it had been cancelled", message, cancel);
    }
    if (timely
        && delivery.isJob()
        && delivery.call().succeeded()
        && delivery.call().returned()
            > Math.max(cancel.end() + SIGNAL_TIME, delivery.call().begin() + AT_ONCE)) {
      findings.add(
          "its handler had not been told two seconds after it was cancelled", message, cancel);
    }
  }
}
