package io.okuri.simulation.check;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that a client saw, at a time in nanoseconds on one true clock that all clients share.
 */
public sealed interface Event extends Serializable {
  long at();

  /** A call is about to be made. */
  record Began(long at, long call, String client, QueueIncarnation place, Request request)
      implements Event {}

  /** A call has returned. One whose process died never does. */
  record Ended(long at, long call, Reply reply) implements Event {}

  /** What no fault of a sound store excuses: a hang, a report of damage, a stray exception. */
  record Alarm(long at, String what) implements Event {}

  /** The faults are over, and no earlier call can still take effect. */
  record Quiet(long at) implements Event {}

  /** A salvage is about to begin, which gives up acks and order. */
  record Salvaging(long at) implements Event {}

  /** Consumers have stopped failing. The next worker is to empty the queue within the allowance. */
  record OutageOver(long at, Duration allowance) implements Event {}

  /** A queue's limits are never higher than these, until it is {@link Unlimited}. */
  record Limited(long at, String queue, int inFlight, int inFlightPerTenant, int perSecond)
      implements Event {}

  /**
   * The queue's settings for jobs, from its creation. The default expiry ends when it is {@link
   * Quiet}.
   */
  record JobSettings(
      long at, @Nullable Duration keep, @Nullable Duration expireAfter, boolean dropExpired)
      implements Event {}

  /**
   * A schedule's run has been delivered.
   *
   * @param dueAt and {@code sentAt} are by the clock of the node that fired it
   * @param sequence its place among the runs of its schedule
   */
  record Fired(long at, String schedule, boolean overlap, long sequence, long dueAt, long sentAt)
      implements Event {}

  /** From now on a node with a right clock receives, until this schedule fires or time runs out. */
  record Awaited(long at, String schedule) implements Event {}

  /** The limits are about to be lifted. */
  record Unlimited(long at) implements Event {}

  /**
   * A flood is in the queue. No more than so many of it may go before the messages that are sent
   * next.
   */
  record Flooded(long at, int mayPass) implements Event {}

  /** Every queue has said that it is empty. */
  record Drained(long at) implements Event {}

  /** The bucket after the last {@code gc}, with the size of the largest manifest that was seen. */
  record Collected(long at, List<String> keys, long largestManifest) implements Event {}
}
