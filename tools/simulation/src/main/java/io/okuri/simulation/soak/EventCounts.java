package io.okuri.simulation.soak;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;

/** Counts what a run must meet at least once, if its passing is to mean anything. Thread-safe. */
final class EventCounts {
  enum Event {
    SEND_CONFIRMED,
    SEND_FAILED,
    EMPTY_BODY,
    LARGEST_BODY,
    SLOW_HANDLER,
    HANDLER_THREW,
    MESSAGE_OVERFLOWED,
    DEAD_LETTER,
    SLOW_LISTENER,
    LISTENER_THREW,
    ACK,
    STATS,
    CALL_FAILED,
    REQUESTS_COUNTED
  }

  private final AtomicLongArray counts = new AtomicLongArray(Event.values().length);

  @SuppressWarnings("EnumOrdinal") // The index never leaves this class.
  void add(Event event) {
    counts.incrementAndGet(event.ordinal());
  }

  @SuppressWarnings("EnumOrdinal")
  long get(Event event) {
    return counts.get(event.ordinal());
  }

  List<Event> missing() {
    return Arrays.stream(Event.values()).filter(event -> get(event) == 0).toList();
  }
}
