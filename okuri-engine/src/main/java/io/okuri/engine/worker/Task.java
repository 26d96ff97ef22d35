package io.okuri.engine.worker;

import io.okuri.engine.port.Moment;
import io.okuri.engine.shard.Claimed;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** A message, from its arrival at a worker until its settlement is committed. */
final class Task {
  /** A message that has waited this long for a handler is better off with another node. */
  private static final Duration HOARDING = Duration.ofSeconds(2);

  private final Claimed message;
  private final Moment renewBy;
  private final Moment startBy;
  private boolean decided;
  private Runnable cancel = () -> {};

  Task(Claimed message, Moment arrived, Instant now) {
    Duration visibility = message.grant().visibility();
    Duration left = Duration.between(now, message.grant().hold().hidden().end());
    Duration trusted =
        left.isNegative() ? Duration.ZERO : Collections.min(List.of(left, visibility));
    this.message = message;
    this.renewBy = arrived.plus(trusted).plus(visibility.dividedBy(-2));
    this.startBy = arrived.plus(HOARDING).min(arrived.plus(trusted.dividedBy(2)));
  }

  Claimed message() {
    return message;
  }

  long group() {
    return message.grant().hold().group();
  }

  /** Halfway through its claim. */
  Moment renewBy() {
    return renewBy;
  }

  /**
   * Well before its claim can have expired, so that a node that was paused starts nothing stale.
   */
  Moment startBy() {
    return startBy;
  }

  /** A last retry must not fail for another's fault. */
  boolean runsAlone() {
    return message.grant().last() && message.attempt() > 1;
  }

  void onCancel(Runnable action) {
    cancel = action;
  }

  /** Tells its handler, if it has one, to stop. */
  void cancel() {
    cancel.run();
  }

  /** Says true once: to whoever is first to decide what becomes of it. */
  boolean decide() {
    boolean first = !decided;
    decided = true;
    return first;
  }

  boolean isDecided() {
    return decided;
  }
}
