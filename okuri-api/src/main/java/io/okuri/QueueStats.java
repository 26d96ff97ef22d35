package io.okuri;

import java.time.Duration;
import java.util.Optional;

/**
 * How many messages a queue holds, as the bucket had it during the call.
 *
 * @param ready those waiting for a receiver, including those whose claim has expired
 * @param inFlight those claimed and not yet settled
 * @param delayed those that are not due yet
 * @param oldestReadyAge the time since the ready message at the front was sent
 */
public record QueueStats(
    long ready, long inFlight, long delayed, Optional<Duration> oldestReadyAge) {
  /** Whether nothing is ready, in flight or delayed. */
  public boolean isEmpty() {
    return ready == 0 && inFlight == 0 && delayed == 0;
  }
}
