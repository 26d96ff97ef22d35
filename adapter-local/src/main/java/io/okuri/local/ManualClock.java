package io.okuri.local;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/**
 * A clock that moves only when it is told to, for testing retries and delays with no sleeps.
 *
 * <pre>{@code
 * ManualClock clock = new ManualClock();
 * try (Okuri okuri = Okuri.open("mem:test", OkuriOptions.defaults().withClock(clock))) {
 *   MessageQueue jobs = okuri.openOrCreate("jobs");
 *   jobs.send(Message.of("tomorrow").withDelay(Duration.ofDays(1)));
 *   clock.advance(Duration.ofDays(1));
 *   jobs.worker(handler).untilIdle().run();
 * }
 * }</pre>
 *
 * <p>It governs all that is stored: delays, backoff, visibility timeouts and dedup windows. A
 * node's own waits, such as the linger and a long poll, still take real time. Thread-safe.
 */
public final class ManualClock implements InstantSource {
  private Instant now;

  /** A clock that stands at the present time. */
  public ManualClock() {
    this(Instant.now());
  }

  /** A clock that stands at {@code start}. */
  public ManualClock(Instant start) {
    this.now = requireNonNull(start);
  }

  /** Moves the clock on, or back if the duration is negative. */
  public synchronized void advance(Duration duration) {
    now = now.plus(duration);
  }

  @Override
  public synchronized Instant instant() {
    return now;
  }
}
