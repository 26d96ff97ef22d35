package io.okuri.simulation.check;

import java.util.Locale;

/**
 * A request with its reply.
 *
 * @param returned when the client heard, or {@link #NEVER}
 * @param end the latest time at which it can have taken effect
 */
record Call(
    long id,
    String client,
    QueueIncarnation place,
    Request request,
    Reply reply,
    long begin,
    long returned,
    long end) {
  static final long NEVER = Long.MAX_VALUE;

  boolean failed() {
    return reply instanceof Reply.Failed;
  }

  boolean isUnknown() {
    return reply instanceof Reply.Unknown;
  }

  boolean succeeded() {
    return !failed() && !isUnknown();
  }

  /** Whether it can have taken effect between two times. */
  boolean mayActWithin(long from, long until) {
    return begin < until && from < end;
  }

  @Override
  public String toString() {
    return "%s to %s, %s on %s: %s gave %s"
        .formatted(seconds(begin), seconds(returned), client, place, request, reply);
  }

  private static String seconds(long nanos) {
    return nanos == NEVER ? "never" : String.format(Locale.ROOT, "%.6fs", nanos / 1e9);
  }
}
