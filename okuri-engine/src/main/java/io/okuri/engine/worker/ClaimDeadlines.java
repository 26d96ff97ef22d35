package io.okuri.engine.worker;

import static io.okuri.engine.value.Comparables.min;

import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.transition.ClaimGrant;
import java.time.Duration;
import java.time.Instant;

/**
 * When a worker must act on a claim, by its own monotonic clock.
 *
 * @param renewBy halfway through the claim
 * @param startBy well before it can have expired, so that a node that was paused starts none of
 *     what it had fetched. Messages that arrive to a free slot start however late they are
 */
record ClaimDeadlines(MonotonicTime renewBy, MonotonicTime startBy) {
  /** A message that has waited this long for a handler is better off with another node. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(2);

  static ClaimDeadlines of(ClaimGrant grant, MonotonicTime arrived, Instant now) {
    Duration left = Duration.between(now, grant.hold().hidden().end());
    Duration trusted = left.isNegative() ? Duration.ZERO : min(left, grant.visibility());
    return new ClaimDeadlines(
        arrived.plus(trusted).plus(grant.visibility().dividedBy(-2)),
        arrived.plus(LONGEST_WAIT).min(arrived.plus(trusted.dividedBy(2))));
  }
}
