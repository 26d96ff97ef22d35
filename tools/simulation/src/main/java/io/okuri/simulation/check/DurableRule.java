package io.okuri.simulation.check;

import java.util.stream.Stream;

/** A message that was stored is offered until it is acked, unless an operator discards it. */
final class DurableRule extends Rule {
  DurableRule(History history) {
    super("Durable", history);
  }

  @Override
  void check() {
    if (!history.drained()) {
      return; // What was not delivered may still be there. That is for Live to report.
    }
    for (MessageHistory message : history.messages()) {
      if (message.isStored()
          && message.deliveries().stream().noneMatch(delivery -> mayBeItsEnd(message, delivery))
          && !mayBeDiscarded(history, message)) {
        findings.add("the queues are empty, and nobody acked its last delivery", message);
      }
    }
  }

  /** Whether it can have been cancelled, dropped at its expiry, or purged. */
  static boolean mayBeDiscarded(History history, MessageHistory message) {
    return history.mayBeCancelled(message, Call.NEVER)
        || (history.jobSettings().dropExpired() && history.leastExpiry(message).isPresent())
        || mayBePurged(history, message);
  }

  /** Whether a purge or a deletion can have met the message, in its own queue or after a move. */
  private static boolean mayBePurged(History history, MessageHistory message) {
    QueueIncarnation home = message.call().place();
    boolean redrives = !history.admin(Request.Admin.REDRIVE).isEmpty();
    long lastSeen =
        message.deliveries().stream()
            .mapToLong(Delivery::validAfter)
            .max()
            .orElse(message.call().begin());
    // A second copy, which an inexact move made, may be seen after the first was discarded.
    long since = redrives ? message.call().begin() : lastSeen;
    return Stream.of(Request.Admin.PURGE, Request.Admin.DELETE)
        .flatMap(kind -> history.admin(kind).stream())
        .filter(call -> call.mayActWithin(since, Call.NEVER))
        .anyMatch(
            c -> redrives || c.place().equals(home) || !c.place().queue().equals(home.queue()));
  }

  private boolean mayBeItsEnd(MessageHistory message, Delivery delivery) {
    return delivery.mayHaveHad(Verdict.ACK)
        && message.deliveries().stream()
            .noneMatch(
                later -> copies.areRivals(delivery, later) && copies.precedes(delivery, later));
  }
}
