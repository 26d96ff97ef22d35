package io.okuri.simulation.check;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/** A message expires only if it has an expiry, never early, and does not start after it. */
final class ExpiredRule extends Rule {
  /** A node reads its clock a moment after a call has begun, and a queue's delay may be raised. */
  private static final Duration OWN_MARGIN = Duration.ofMillis(200);

  private static final Duration DEFAULT_MARGIN = Duration.ofSeconds(5);

  ExpiredRule(History history) {
    super("Expired", history);
  }

  @Override
  void check() {
    history
        .messages()
        .forEach(message -> message.deliveries().forEach(delivery -> check(message, delivery)));
  }

  private void check(MessageHistory message, Delivery delivery) {
    Optional<Duration> least = history.leastExpiry(message);
    OptionalLong slack = history.slack();
    if (Integer.valueOf(0).equals(delivery.message().diedAfter())
        && (least.isEmpty()
            || (slack.isPresent()
                && delivery.seenAt()
                    < message.call().begin() + least.get().toNanos() - slack.getAsLong()))) {
      findings.add("it expired before its time", message);
    }
    if (slack.isPresent()
        && copies.isOriginal(delivery)
        && delivery.message().attempt() == 1
        && delivery.claimedAfter() - slack.getAsLong() > latestExpiry(message)) {
      findings.add("it started after it had expired", message);
    }
  }

  private long latestExpiry(MessageHistory message) {
    Duration own = message.send().expireAfter();
    Duration byDefault = history.jobSettings().expireAfter();
    if (own != null) {
      return message.call().begin() + own.plus(OWN_MARGIN).toNanos();
    }
    return byDefault == null || message.storedBy() >= history.timeOf(Event.Quiet.class)
        ? Call.NEVER
        : message.storedBy()
            + byDefault.plus(message.send().delay()).plus(DEFAULT_MARGIN).toNanos();
  }
}
