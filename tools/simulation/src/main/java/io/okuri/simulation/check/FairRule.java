package io.okuri.simulation.check;

/** A flood starves no other tenant, priority or FIFO group. */
final class FairRule extends Rule {
  FairRule(History history) {
    super("Fair", history);
  }

  @Override
  void check() {
    history.events(Event.Flooded.class).forEach(this::check);
  }

  private void check(Event.Flooded flood) {
    for (MessageHistory message : history.messages()) {
      if (message.call().begin() > flood.at() && message.accepted().isPresent()) {
        long sent = message.call().returned();
        long seen =
            message.deliveries().stream().mapToLong(Delivery::seenAt).min().orElse(Call.NEVER);
        long passed =
            history
                .deliveries()
                .filter(other -> sent < other.seenAt() && other.seenAt() < seen)
                .count();
        if (passed > flood.mayPass()) {
          findings.add("it waited for " + passed + " messages of a flood", message);
        }
      }
    }
  }
}
