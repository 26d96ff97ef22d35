package io.okuri.engine.worker;

import io.okuri.engine.port.Moment;
import io.okuri.engine.transition.Grant;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * When a worker must act on a claim, by its own monotonic clock.
 *
 * @param renewBy halfway through the claim
 * @param startBy well before it can have expired, so that a node that was paused starts none of
 *     what it had fetched. Messages that arrive to a free slot start however late they are
 */
record Deadlines(Moment renewBy, Moment startBy) {
  /** A message that has waited this long for a handler is better off with another node. */
  private static final Duration HOARDING = Duration.ofSeconds(2);

  static Deadlines of(Grant grant, Moment arrived, Instant now) {
    Duration left = Duration.between(now, grant.hold().hidden().end());
    Duration trusted =
        left.isNegative() ? Duration.ZERO : Collections.min(List.of(left, grant.visibility()));
    return new Deadlines(
        arrived.plus(trusted).plus(grant.visibility().dividedBy(-2)),
        arrived.plus(HOARDING).min(arrived.plus(trusted.dividedBy(2))));
  }
}
