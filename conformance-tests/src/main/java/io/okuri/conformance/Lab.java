package io.okuri.conformance;

import io.okuri.spi.ConditionalObjectStore;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What one experiment works with: clients of an empty prefix, and a record of their requests. */
final class Lab {
  private final Trace trace = new Trace();
  private final Set<String> notes = new LinkedHashSet<>();
  private final List<ConditionalObjectStore> stores;
  private final Factories factories;
  private final String prefix;
  private final Crew crew;
  private final Pacer pacer = new Pacer();

  Lab(List<ConditionalObjectStore> stores, Factories factories, String prefix, Crew crew) {
    this.stores = stores;
    this.factories = factories;
    this.prefix = prefix;
    this.crew = crew;
  }

  /** One of the run's separate clients. Numbers past the last one go round again. */
  Client client(int number) {
    int index = number % stores.size();
    return client(stores.get(index), "client " + (index + 1));
  }

  /** A client for the caller to close. */
  Client newClient() {
    return client(factories.open(), "new client");
  }

  /** A client whose requests must fail, for the caller to close. */
  Client newClient(Hook hook) {
    return client(factories.open(hook), "failing client");
  }

  /** How many characters of a key's limit the prefix takes. */
  int prefixLength() {
    return prefix.length();
  }

  Crew crew() {
    return crew;
  }

  Trace trace() {
    return trace;
  }

  /** Reports something unusual that the engine tolerates. */
  synchronized void note(String note) {
    notes.add(note);
  }

  synchronized List<String> notes() {
    return List.copyOf(notes);
  }

  /** Throws unless a reply about {@code key} is as expected. Bodies are compared by content. */
  void expect(String key, String what, Object expected, Object seen) {
    if (!Words.of(expected).equals(Words.of(seen))) {
      throw violation(key, what + " to give " + Words.of(expected), Words.of(seen));
    }
  }

  /** A violation that the requests for one key, or one listed prefix, led to. */
  Violation violation(String key, String expected, String seen) {
    return new Violation(expected, seen, trace.about(key));
  }

  /** A violation that no one key explains. */
  Violation violation(String expected, String seen) {
    return new Violation(expected, seen, trace.latest());
  }

  private Client client(ConditionalObjectStore store, String name) {
    return new Client(new TracedStore(store, prefix, name, trace), pacer, this);
  }
}
