package io.okuri.engine.fleet;

import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.MonotonicTime;
import java.time.Duration;

/**
 * Keeps a node that alone cannot reach its coordinators from deposing one after another. Each that
 * it never reaches is a strike, and each that it deposes is two. From the third it has to wait,
 * twice as long each time.
 */
final class TakeoverLimit {
  private static final int FREE_STRIKES = 2;
  private static final Duration FIRST_WAIT = Duration.ofSeconds(15);
  private static final int MAX_DOUBLINGS = 8;

  private final EventLoop loop;
  private int strikes;
  private MonotonicTime waitEnd;

  TakeoverLimit(EventLoop loop) {
    this.loop = loop;
    this.waitEnd = loop.now();
  }

  boolean allowsTakeover() {
    return loop.hasPassed(waitEnd);
  }

  void neverReached() {
    strike(1);
  }

  void deposed() {
    strike(2);
  }

  /** Hears that this node has had a working connection for a good while. */
  void forgive() {
    strikes = 0;
    waitEnd = loop.now();
  }

  private void strike(int more) {
    strikes += more;
    if (strikes > FREE_STRIKES) {
      waitEnd =
          loop.now()
              .plus(
                  FIRST_WAIT.multipliedBy(
                      1L << Math.min(strikes - FREE_STRIKES - 1, MAX_DOUBLINGS)));
    }
  }
}
