package io.okuri.simulation.check;

/** Whatever died, and whatever its clock said, the queues work again once the faults stop. */
final class Live extends Rule {
  Live(Ledger ledger) {
    super("Live", ledger);
  }

  @Override
  void check() {
    ledger.events(Event.Alarm.class).forEach(alarm -> findings.add(alarm.what()));
    if (!ledger.drained()) {
      findings.add("the queues never drained");
    } else if (ledger.timeOf(Event.Collected.class) == Call.NEVER) {
      findings.add("the run never got as far as its last gc");
    }
    ledger.events(Event.OutageOver.class).forEach(this::checkRecovery);
    long drained = ledger.timeOf(Event.Drained.class);
    for (Story story : ledger.stories()) {
      if (story.call().begin() > drained && story.accepted().isPresent()) {
        checkOffered(story);
      }
    }
  }

  private void checkRecovery(Event.OutageOver outage) {
    ledger.calls().stream()
        .filter(call -> call.begin() > outage.at() && call.request() instanceof Request.Work)
        .findFirst()
        .filter(worker -> worker.returned() - outage.at() > outage.allowance().toNanos())
        .ifPresent(
            slow ->
                findings.add(
                    "the backlog of an outage took more than " + outage.allowance(), slow));
  }

  /** Alone in its queue, a message goes to the first receive that begins after it is due. */
  private void checkOffered(Story story) {
    long due = story.call().end() + story.send().delay().toNanos();
    ledger
        .takers(story.call().place(), story.call().begin(), Call.NEVER)
        .findFirst()
        .filter(first -> first.begin() > due)
        .filter(first -> first.reply() instanceof Reply.Received got && got.messages().isEmpty())
        .ifPresent(
            empty -> findings.add("a receive found nothing while it was ready", story, empty));
  }
}
