package io.okuri.simulation.soak;

import java.time.Duration;

/**
 * The lengths of a round's phases and the limits of calls, which follow from the node's timeout.
 */
record Timing(Duration timeout) {
  static final Duration LINGER = Duration.ofMillis(100);
  static final Duration RECEIVE_WAIT = Duration.ofSeconds(1);

  /** Added to each limit, for threads that wait their turn on a busy machine. */
  private static final Duration SLACK = Duration.ofSeconds(2);

  /** A short run has a short timeout, so that its outage still outlasts several. */
  static Timing forRun(Duration length) {
    return new Timing(Duration.ofSeconds(Math.max(3, Math.min(30, length.toMinutes()))));
  }

  /** The traffic before an outage, and again after it. */
  Duration load() {
    return timeout.plusSeconds(6);
  }

  /** Long enough for a send to fail, and for its request then to outlive {@link #requestLimit}. */
  Duration outage() {
    return timeout.multipliedBy(3).plusSeconds(5);
  }

  Duration visibility() {
    return timeout.multipliedBy(2);
  }

  /** How long a drain may go with no progress. */
  Duration drainPatience() {
    return visibility().multipliedBy(2).plusSeconds(45);
  }

  Duration bufferLimit() {
    return timeout.plus(SLACK);
  }

  Duration sendLimit() {
    return LINGER.plus(timeout).plusSeconds(1).plus(SLACK);
  }

  Duration receiveLimit() {
    return RECEIVE_WAIT.plus(timeout).plusSeconds(1).plus(SLACK);
  }

  /** Of an ack, or of reading stats. */
  Duration callLimit() {
    return timeout.plusSeconds(5).plus(SLACK);
  }

  /** How long a request may wait for a thread, and still be run. */
  Duration requestLimit() {
    return timeout.plus(SLACK);
  }
}
