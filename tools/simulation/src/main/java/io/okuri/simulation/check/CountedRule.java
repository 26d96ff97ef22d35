package io.okuri.simulation.check;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * A queue's totals never go down. Each is at least what surely happened while the queue was
 * counting, and at most what may have.
 */
final class CountedRule extends Rule {
  private final boolean countedFromCreation;
  private final boolean redriven;

  CountedRule(History history) {
    super("Counted", history);
    this.countedFromCreation = history.guarantees().firstFormat() > 1;
    this.redriven = !history.admin(Request.Admin.REDRIVE).isEmpty();
  }

  @Override
  void check() {
    List<Reading> readings =
        Reading.allOf(history).stream().filter(reading -> reading.totals() != null).toList();
    forPairs(
        readings,
        (earlier, later) -> {
          if (earlier.precedes(later) && totalsOf(later).isAnywhereBelow(totalsOf(earlier))) {
            findings.add("a total went down", earlier.call(), later.call());
          }
        });
    for (Reading reading : readings) {
      checkSent(reading.call(), totalsOf(reading));
      checkSettled(reading.call(), totalsOf(reading));
      checkBalance(reading.call(), totalsOf(reading));
    }
  }

  private void checkSent(Call read, Totals totals) {
    List<MessageHistory> sends =
        history.messages().stream().filter(m -> m.call().place().equals(read.place())).toList();
    long since = surelyCountingSince(read.place());
    long stored =
        sends.stream()
            .filter(m -> m.isStored() && m.call().begin() > since && m.storedBy() < read.begin())
            .count();
    requireAtLeast("sent", totals.sent(), stored, read);
    // Moves count as sent too, and clients cannot see them. Only a dead-letter queue has no sends.
    if (!redriven && !sends.isEmpty()) {
      long possible =
          sends.stream()
              .filter(m -> m.accepted().isPresent() || m.call().isUnknown())
              .filter(m -> m.call().mayActWithin(earliestCounting(), read.end()))
              .count();
      requireAtMost("sent", totals.sent(), possible, read);
    }
  }

  private void checkSettled(Call read, Totals totals) {
    List<Settlement> settlements =
        history
            .deliveries()
            .filter(delivery -> delivery.place().equals(read.place()))
            .flatMap(delivery -> delivery.settlements().stream())
            .toList();
    requireAtLeast("acked", totals.acked(), surelyCounted(settlements, Verdict.ACK, read), read);
    // The nack of a cancelled message is no failure.
    List<Settlement> ofUncancelled =
        history
            .deliveries()
            .filter(
                d ->
                    d.place().equals(read.place())
                        && !history.mayBeCancelled(history.historyOf(d), read.end()))
            .flatMap(delivery -> delivery.settlements().stream())
            .toList();
    requireAtLeast(
        "failed", totals.failedAttempts(), surelyCounted(ofUncancelled, Verdict.NACK, read), read);
    // A worker commits an ack at some time after its job has ended.
    long possible =
        settlements.stream()
            .filter(s -> s.verdict() == Verdict.ACK && s.mayHaveApplied() && s.begin() < read.end())
            .filter(
                s ->
                    s.call().request() instanceof Request.Job
                        || s.call().end() > earliestCounting())
            .count();
    requireAtMost("acked", totals.acked(), possible, read);
    if (history.messages().stream().allMatch(m -> history.leastExpiry(m).isEmpty())) {
      requireAtMost("dead-lettered", totals.deadLettered(), totals.failedAttempts(), read);
    }
  }

  /** Once a queue has drained, all that came in has left. This covers what workers commit. */
  private void checkBalance(Call read, Totals totals) {
    long drained = history.timeOf(Event.Drained.class);
    if (countedFromCreation
        && !redriven
        && !history.mayHave(Request.Admin.PURGE, read.place(), Long.MIN_VALUE, read.end())
        && read.begin() > drained
        && !history.jobSettings().dropExpired()
        && history.messages().stream().noneMatch(m -> history.mayBeCancelled(m, read.end()))
        && history.messages().stream().noneMatch(m -> m.call().mayActWithin(drained, read.end()))
        && totals.sent() != totals.acked() + totals.deadLettered()) {
      findings.add("the queue is empty, but sent is not acked plus dead-lettered", read);
    }
  }

  private long surelyCounted(List<Settlement> settlements, Verdict verdict, Call read) {
    long since = surelyCountingSince(read.place());
    return settlements.stream()
        .filter(s -> s.verdict() == verdict && s.applied())
        .filter(s -> s.begin() > since && s.call().end() < read.begin())
        .count();
  }

  /** Shards begin to count one by one, and all have by the time that an upgrade returns. */
  private long surelyCountingSince(QueueIncarnation place) {
    return countedFromCreation
        ? Long.MIN_VALUE
        : history.admin(Request.Admin.UPGRADE).stream()
            .filter(upgrade -> upgrade.succeeded() && upgrade.place().equals(place))
            .mapToLong(Call::end)
            .min()
            .orElse(Call.NEVER);
  }

  private long earliestCounting() {
    return countedFromCreation ? Long.MIN_VALUE : history.firstUpgrade();
  }

  private void requireAtLeast(String name, long total, long least, Call read) {
    if (total < least) {
      findings.add(name + " is " + total + ", but must be at least " + least, read);
    }
  }

  private void requireAtMost(String name, long total, long most, Call read) {
    if (total > most) {
      findings.add(name + " is " + total + ", but can be at most " + most, read);
    }
  }

  private static Totals totalsOf(Reading reading) {
    return requireNonNull(reading.totals());
  }
}
