package io.okuri.conformance;

import io.okuri.spi.ConditionalObjectStore;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What the check of one rule works with: clients of an empty prefix, and a record of their
 * requests.
 */
final class RuleContext {
  private final RequestTrace trace = new RequestTrace();
  private final Set<String> notes = new LinkedHashSet<>();
  private final List<ConditionalObjectStore> stores;
  private final ClientFactories factories;
  private final String prefix;
  private final RunThreads threads;
  private final WritePacer pacer = new WritePacer();

  RuleContext(
      List<ConditionalObjectStore> stores,
      ClientFactories factories,
      String prefix,
      RunThreads threads) {
    this.stores = stores;
    this.factories = factories;
    this.prefix = prefix;
    this.threads = threads;
  }

  /** One of the run's separate clients. Numbers past the last one go round again. */
  RetryingClient client(int number) {
    int index = number % stores.size();
    return client(stores.get(index), "client " + (index + 1));
  }

  /** A client for the caller to close. */
  RetryingClient newClient() {
    return client(factories.open(), "new client");
  }

  /** A client whose requests must fail, for the caller to close. */
  RetryingClient newClient(FailureHook hook) {
    return client(factories.open(hook), "failing client");
  }

  /** A proxy before the store's server, for the caller to close. */
  FaultProxy startProxy() {
    return factories.proxied().orElseThrow().startProxy();
  }

  /** A client that goes through a proxy, for the caller to close. */
  RetryingClient newClient(FaultProxy proxy) {
    return client(factories.proxied().orElseThrow().open(proxy), "proxied client");
  }

  /** How many characters of a key's limit the prefix takes. */
  int prefixLength() {
    return prefix.length();
  }

  RunThreads threads() {
    return threads;
  }

  RequestTrace trace() {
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
    if (!ReplyText.of(expected).equals(ReplyText.of(seen))) {
      throw violation(key, what + " to give " + ReplyText.of(expected), ReplyText.of(seen));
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

  private RetryingClient client(ConditionalObjectStore store, String name) {
    return new RetryingClient(new TracedStore(store, prefix, name, trace), pacer, this);
  }
}
