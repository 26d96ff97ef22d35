package io.okuri.simulation.world;

import io.okuri.engine.virtual.EventQueue;
import io.okuri.simulation.check.Event;
import io.okuri.simulation.check.QueueIncarnation;
import io.okuri.simulation.check.Reply;
import io.okuri.simulation.check.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** The record of a run: events for the checker, a fingerprint of everything, and maybe a trace. */
final class HistoryRecorder {
  private final EventQueue eventQueue;
  private final Optional<Consumer<String>> trace;
  private final List<Event> events = new ArrayList<>();
  private long lastStamp;
  private long calls;
  private long faults;
  private long fingerprint;

  HistoryRecorder(EventQueue eventQueue, Optional<Consumer<String>> trace) {
    this.eventQueue = eventQueue;
    this.trace = trace;
  }

  List<Event> events() {
    return events;
  }

  long calls() {
    return calls;
  }

  long faults() {
    return faults;
  }

  long fingerprint() {
    return fingerprint;
  }

  /** Notes the beginning of a call, and gives its number. */
  long began(String client, QueueIncarnation place, Request request) {
    add(at -> new Event.Began(at, ++calls, client, place, request));
    return calls;
  }

  void ended(long call, Reply reply) {
    add(at -> new Event.Ended(at, call, reply));
  }

  void alarm(String what) {
    add(at -> new Event.Alarm(at, what));
  }

  /** Events get different times, so that the checker knows their order within one instant. */
  void add(LongFunction<Event> stamped) {
    lastStamp = Math.max(lastStamp + 1, eventQueue.now());
    Event event = stamped.apply(lastStamp);
    events.add(event);
    mix(events.size());
    note(event::toString);
  }

  void fault(Supplier<String> what) {
    faults++;
    note(() -> "fault: " + what.get());
  }

  void note(Supplier<String> line) {
    trace.ifPresent(
        out ->
            out.accept(String.format(Locale.ROOT, "%.6f %s", eventQueue.now() / 1e9, line.get())));
  }

  /** Adds a fact, and the time, to the fingerprint. */
  void mix(long fact) {
    fingerprint = Long.rotateLeft(fingerprint ^ fact ^ eventQueue.now(), 27) * 0x9E3779B97F4A7C15L;
  }
}
