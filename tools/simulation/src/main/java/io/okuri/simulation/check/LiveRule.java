package io.okuri.simulation.check;

/** Whatever died, and whatever its clock said, the queues work again once the faults stop. */
final class LiveRule extends Rule {
  LiveRule(History history) {
    super("Live", history);
  }

  @Override
  void check() {
    history.events(Event.Alarm.class).forEach(alarm -> findings.add(alarm.what()));
    if (!history.drained()) {
      findings.add("the queues never drained");
    } else if (history.timeOf(Event.Collected.class) == Call.NEVER) {
      findings.add("the run never got as far as its last gc");
    }
    history.events(Event.OutageOver.class).forEach(this::checkRecovery);
    long drained = history.timeOf(Event.Drained.class);
    for (MessageHistory message : history.messages()) {
      if (message.call().begin() > drained && message.accepted().isPresent()) {
        checkOffered(message);
      }
    }
  }

  private void checkRecovery(Event.OutageOver outage) {
    history.calls().stream()
        .filter(call -> call.begin() > outage.at() && call.request() instanceof Request.Work)
        .findFirst()
        .filter(worker -> worker.returned() - outage.at() > outage.allowance().toNanos())
        .ifPresent(
            slow ->
                findings.add(
                    "the backlog of an outage took more than " + outage.allowance(), slow));
  }

  /** Alone in its queue, a message goes to the first receive that begins after it is due. */
  private void checkOffered(MessageHistory message) {
    long due = message.call().end() + message.send().delay().toNanos();
    history
        .takers(message.call().place(), message.call().begin(), Call.NEVER)
        .findFirst()
        .filter(first -> first.begin() > due)
        .filter(first -> first.reply() instanceof Reply.Received got && got.messages().isEmpty())
        .ifPresent(
            empty -> findings.add("a receive found nothing while it was ready", message, empty));
  }
}
