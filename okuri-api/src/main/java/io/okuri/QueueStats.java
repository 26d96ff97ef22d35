package io.okuri;

import java.time.Duration;
import java.util.Optional;

/**
 * How many messages a queue holds, as the bucket had it during the call.
 *
 * @param ready those waiting for a receiver, including those whose claim has expired and those
 *     behind others of their FIFO group
 * @param inFlight those claimed and not yet settled, and those on their way to another queue
 * @param delayed those that are not due yet, and those waiting to be retried
 * @param deadLetters all the messages in the dead-letter queue, whichever queue they came from
 * @param oldestReadyAge the time since the ready message at the front was sent or, if it was
 *     delayed, since it came due
 */
public record QueueStats(
    long ready, long inFlight, long delayed, long deadLetters, Optional<Duration> oldestReadyAge) {
  /** Whether nothing is ready, in flight or delayed. */
  public boolean isEmpty() {
    return ready == 0 && inFlight == 0 && delayed == 0;
  }
}
