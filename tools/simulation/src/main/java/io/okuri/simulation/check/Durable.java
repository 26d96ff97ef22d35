package io.okuri.simulation.check;

import java.util.stream.Stream;

/** A message that was stored is offered until it is acked, unless an operator discards it. */
final class Durable extends Rule {
  Durable(Ledger ledger) {
    super("Durable", ledger);
  }

  @Override
  void check() {
    if (!ledger.drained()) {
      return; // What was not delivered may still be there. That is for Live to report.
    }
    for (Story story : ledger.stories()) {
      if (story.isStored()
          && story.deliveries().stream().noneMatch(delivery -> mayBeItsEnd(story, delivery))
          && !mayBeDiscarded(ledger, story)) {
        findings.add("the queues are empty, and nobody acked its last delivery", story);
      }
    }
  }

  /** Whether a purge or a deletion can have met the message, in its own queue or after a move. */
  static boolean mayBeDiscarded(Ledger ledger, Story story) {
    Place home = story.call().place();
    boolean redrives = !ledger.admin(Request.Admin.REDRIVE).isEmpty();
    long lastSeen =
        story.deliveries().stream()
            .mapToLong(Delivery::validAfter)
            .max()
            .orElse(story.call().begin());
    // A second copy, which an inexact move made, may be seen after the first was discarded.
    long since = redrives ? story.call().begin() : lastSeen;
    return Stream.of(Request.Admin.PURGE, Request.Admin.DELETE)
        .flatMap(kind -> ledger.admin(kind).stream())
        .filter(call -> call.mayActWithin(since, Call.NEVER))
        .anyMatch(
            c -> redrives || c.place().equals(home) || !c.place().queue().equals(home.queue()));
  }

  private boolean mayBeItsEnd(Story story, Delivery delivery) {
    return delivery.mayHaveHad(Verdict.ACK)
        && story.deliveries().stream()
            .noneMatch(
                later -> copies.areRivals(delivery, later) && copies.precedes(delivery, later));
  }
}
