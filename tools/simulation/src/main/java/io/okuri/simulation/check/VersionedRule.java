package io.okuri.simulation.check;

import java.util.List;

/** A queue keeps the format that it was created in until an upgrade, and never goes back. */
final class VersionedRule extends Rule {
  VersionedRule(History history) {
    super("Versioned", history);
  }

  @Override
  void check() {
    List<Reading> readings = Reading.allOf(history);
    readings.forEach(this::check);
    forPairs(
        readings,
        (earlier, later) -> {
          if (earlier.precedes(later) && later.format() < earlier.format()) {
            findings.add("the format went back", earlier.call(), later.call());
          }
        });
  }

  private void check(Reading reading) {
    Call call = reading.call();
    int created = history.guarantees().firstFormat();
    // An upgrade of any queue counts: dead-letter queues and new queues follow it.
    if (reading.format() < created
        || (reading.format() > created && call.end() < history.firstUpgrade())) {
      findings.add("the queue was created in format " + created + ", and has another", call);
    }
    if (call.request() == Request.Admin.UPGRADE && reading.format() < 2) {
      findings.add("an upgrade left the queue in format 1", call);
    }
  }
}
