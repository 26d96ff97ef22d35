package io.okuri.benchmarks.load;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Passes every request to another store through one method. Closing it closes that store. */
public abstract class InterceptingStore implements ConditionalObjectStore {
  /** The kinds of request that providers tell apart. */
  protected enum Verb {
    GET,
    PUT,
    LIST,
    DELETE
  }

  private final ConditionalObjectStore store;

  /** Takes over a store. */
  protected InterceptingStore(ConditionalObjectStore store) {
    this.store = store;
  }

  /** Makes a request, once, with whatever the subclass adds around it. */
  protected abstract <T> T around(Verb verb, Supplier<T> request);

  /** Makes a create or a replace. */
  protected WriteResult write(String key, byte[] body, Supplier<WriteResult> request) {
    return around(Verb.PUT, request);
  }

  @Override
  public final Optional<StoredObject> read(String key) {
    return around(Verb.GET, () -> store.read(key));
  }

  @Override
  public final ReadResult readIfChanged(String key, Version known) {
    return around(Verb.GET, () -> store.readIfChanged(key, known));
  }

  @Override
  public final Optional<byte[]> readRange(String key, long offset, int length) {
    return around(Verb.GET, () -> store.readRange(key, offset, length));
  }

  @Override
  public final WriteResult create(String key, byte[] body) {
    return write(key, body, () -> store.create(key, body));
  }

  @Override
  public final WriteResult replace(String key, Version expected, byte[] body) {
    return write(key, body, () -> store.replace(key, expected, body));
  }

  @Override
  public final void delete(List<String> keys) {
    around(
        Verb.DELETE,
        () -> {
          store.delete(keys);
          return keys;
        });
  }

  @Override
  public final KeyPage list(String prefix, @Nullable String pageToken) {
    return around(Verb.LIST, () -> store.list(prefix, pageToken));
  }

  @Override
  public final StoreLimits limits() {
    return store.limits();
  }

  @Override
  public final void close() {
    store.close();
  }
}
