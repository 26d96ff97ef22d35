package io.okuri.conformance;

import static java.util.Objects.requireNonNull;

import io.okuri.StoreException;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Confines a client to a prefix and records its requests. It also holds every request, whatever the
 * rule, to the promise that a failure is a {@link StoreException}.
 */
final class TracedStore implements ConditionalObjectStore {
  private final ConditionalObjectStore store;
  private final String scope;
  private final String name;
  private final RequestTrace trace;

  TracedStore(ConditionalObjectStore store, String scope, String name, RequestTrace trace) {
    this.store = store;
    this.scope = scope;
    this.name = name;
    this.trace = trace;
  }

  @Override
  public Optional<StoredObject> read(String key) {
    return call(List.of(key), "read " + key, () -> store.read(scope + key));
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    String request = "read " + key + " unless at " + known.token();
    return call(List.of(key), request, () -> store.readIfChanged(scope + key, known));
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    String request = "read " + length + " bytes from " + offset + " of " + key;
    return call(List.of(key), request, () -> store.readRange(scope + key, offset, length));
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    String request = "create " + key + " with " + ReplyText.of(body);
    return call(List.of(key), request, () -> store.create(scope + key, body));
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    String request = "replace " + key + " at " + expected.token() + " with " + ReplyText.of(body);
    return call(List.of(key), request, () -> store.replace(scope + key, expected, body));
  }

  @Override
  public void delete(List<String> keys) {
    call(
        keys.isEmpty() ? List.of("") : keys,
        "delete [" + ReplyText.some(keys) + "]",
        () -> {
          store.delete(keys.stream().map(key -> scope + key).toList());
          return "done";
        });
  }

  @Override
  public KeyPage list(String prefix, @Nullable String pageToken) {
    String request = "list '" + prefix + "'" + (pageToken == null ? "" : " from a token");
    KeyPage page = call(List.of(prefix), request, () -> store.list(scope + prefix, pageToken));
    // What a listing gives is later deleted, so nobody else's key may get past here.
    List<String> strays = page.keys().stream().filter(key -> !key.startsWith(scope)).toList();
    if (!strays.isEmpty()) {
      throw new Violation(
          "only keys under " + scope + prefix, ReplyText.some(strays), trace.about(prefix));
    }
    return new KeyPage(
        page.keys().stream().map(key -> key.substring(scope.length())).toList(), page.next());
  }

  @Override
  public StoreLimits limits() {
    try {
      return requireNonNull(store.limits(), "null");
    } catch (RuntimeException e) {
      throw new Violation("the store's limits", e.toString(), List.of());
    }
  }

  @Override
  public StoreDescription describe() {
    return call(List.of(""), "describe", store::describe);
  }

  @Override
  public void close() {
    call(
        List.of(""),
        "close",
        () -> {
          store.close();
          return "done";
        });
  }

  private <T> T call(List<String> keys, String request, Supplier<T> call) {
    if (Thread.currentThread().isInterrupted()) {
      throw Inconclusive.interrupted();
    }
    long began = System.nanoTime();
    Consumer<Object> record =
        reply -> {
          String exchange = request + " -> " + ReplyText.of(reply);
          keys.forEach(key -> trace.add(key, began, name, exchange));
        };
    try {
      T reply = requireNonNull(call.get(), "the reply was null");
      record.accept(reply);
      return reply;
    } catch (StoreException e) {
      record.accept(e);
      throw e;
    } catch (RuntimeException | LinkageError e) {
      record.accept(e);
      throw new Violation("a reply or a StoreException", e.toString(), trace.about(keys.get(0)));
    }
  }
}
