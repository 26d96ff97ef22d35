package io.okuri.simulation.check;

import java.util.List;

/** Nothing is delivered while it should be hidden, give or take the difference between clocks. */
final class TimelyRule extends Rule {
  TimelyRule(History history) {
    super("Timely", history);
  }

  @Override
  void check() {
    history.slack().ifPresent(this::check);
  }

  /**
   * The earliest time at which the claim of a receive can have ended, by what was asked before
   * {@code by}. Of the calls that set that time, any may have been the last unless one that
   * succeeded began after it.
   *
   * @param nacksCount whether the message stays hidden for the delay of a nack
   */
  static long hiddenUntil(Delivery delivery, long by, boolean nacksCount) {
    List<Settlement> asked =
        delivery.settlements().stream().filter(s -> s.mayHaveApplied() && s.begin() < by).toList();
    long lastApplied =
        asked.stream()
            .filter(Settlement::applied)
            .mapToLong(Settlement::begin)
            .max()
            .orElse(Long.MIN_VALUE);
    Request.Receive receive = (Request.Receive) delivery.call().request();
    long first =
        lastApplied == Long.MIN_VALUE
            ? delivery.claimedAfter() + receive.visibility().toNanos()
            : Call.NEVER;
    return asked.stream()
        .filter(s -> s.call().end() > lastApplied)
        .mapToLong(s -> s.begin() + (nacksCount || !s.isFinal() ? s.time().toNanos() : 0))
        .reduce(first, Math::min);
  }

  private void check(long slack) {
    for (MessageHistory message : history.messages()) {
      long due = message.call().begin() + message.send().delay().toNanos();
      if (message.deliveries().stream()
          .anyMatch(
              delivery -> delivery.seenAt() < due - slack && !mayBeEarly(message, delivery))) {
        findings.add("it was delivered before it was due", message);
      }
    }
    forRivals(
        (held, next) -> {
          if (copies.precedes(held, next)
              && cutsShort(
                  held,
                  next,
                  copies.areSame(held, next)
                      && !history.mayBeHurried(history.historyOf(held), next.seenAt()),
                  slack)) {
            findings.add("it was delivered again while it was hidden", history.historyOf(held));
          }
        });
    history
        .groups()
        .forEach(group -> forPairs(group, (held, next) -> checkGroup(group, held, next, slack)));
  }

  /** A retry ends a delay, and a message that has expired is a dead letter at once. */
  private boolean mayBeEarly(MessageHistory message, Delivery delivery) {
    return history.mayBeHurried(message, delivery.seenAt())
        || (history.leastExpiry(message).isPresent() && !copies.isOriginal(delivery));
  }

  private void checkGroup(List<Delivery> group, Delivery held, Delivery next, long slack) {
    if (held.seenAt() < next.validAfter()
        && held.batch() != next.batch()
        && !next.wasTakenAheadOf(held, group)
        && !held.wasTakenAheadOf(next, group)
        && cutsShort(held, next, false, slack)
        && !(history.guarantees().firstFormat() == 1
            && history.mayBeCancelled(history.historyOf(held), next.seenAt()))
        && !history.mayHave(
            Request.Admin.PURGE, held.place(), held.claimedAfter(), next.seenAt())) {
      findings.add(
          "the second was delivered while the first held their group",
          history.historyOf(held),
          history.historyOf(next));
    }
  }

  private boolean cutsShort(Delivery held, Delivery next, boolean nacksCount, long slack) {
    if (held.isJob()) {
      return history.guarantees().leasesHold()
          && held.call().succeeded()
          && next.seenAt() < held.call().returned();
    }
    return next.seenAt() < hiddenUntil(held, next.seenAt(), nacksCount) - slack;
  }
}
