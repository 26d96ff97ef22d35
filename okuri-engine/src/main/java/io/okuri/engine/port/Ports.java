package io.okuri.engine.port;

import static io.okuri.engine.value.Comparables.min;

import io.okuri.Durations;
import io.okuri.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.UUID;
import java.util.random.RandomGenerator;

/**
 * Everything that a node takes from the world.
 *
 * @param timeout how long to wait for the store's answer, in case an adapter has no deadline
 */
public record Ports(
    EventLoop loop,
    InstantSource clock,
    RandomGenerator random,
    StorePort store,
    Duration timeout) {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
  private static final int MAX_DOUBLINGS = 5;
  private static final Duration GRACE = Duration.ofSeconds(1);

  /** The time of day, to the millisecond that the format keeps. */
  public Instant now() {
    return Instant.ofEpochMilli(clock.millis());
  }

  /** A version 4 UUID. */
  public UUID newId() {
    return new UUID(
        (random.nextLong() & ~0xF000L) | 0x4000L, (random.nextLong() >>> 2) | Long.MIN_VALUE);
  }

  /** Between half of {@code duration} and all of it. */
  public Duration jittered(Duration duration) {
    return Duration.ofNanos((long) (duration.toNanos() * (0.5 + random.nextDouble() / 2)));
  }

  /** How long to pause after this many failures in a row, counting from one. */
  public Duration backoff(int failures) {
    return jittered(FIRST_PAUSE.multipliedBy(1L << Math.min(failures - 1, MAX_DOUBLINGS)));
  }

  /** How long after a call's deadline it still waits for a request that is under way. */
  public Duration grace() {
    return min(GRACE, timeout);
  }

  /** The failure of something that the store has not answered in time. */
  public StoreException noAnswer(String what) {
    return new StoreException(
        StoreException.Kind.UNAVAILABLE, what + ": no answer within " + Durations.format(timeout));
  }
}
