package io.okuri.engine.world;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.List;
import java.util.Optional;

/** A store to override one behaviour of. */
public class ForwardingStore implements ConditionalObjectStore {
  private final ConditionalObjectStore store;

  public ForwardingStore(ConditionalObjectStore store) {
    this.store = store;
  }

  @Override
  public Optional<StoredObject> read(String key) {
    return store.read(key);
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    return store.readIfChanged(key, known);
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    return store.readRange(key, offset, length);
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    return store.create(key, body);
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    return store.replace(key, expected, body);
  }

  @Override
  public void delete(List<String> keys) {
    store.delete(keys);
  }

  @Override
  public KeyPage list(String prefix, String pageToken) {
    return store.list(prefix, pageToken);
  }

  @Override
  public StoreLimits limits() {
    return store.limits();
  }

  @Override
  public void close() {
    store.close();
  }
}
