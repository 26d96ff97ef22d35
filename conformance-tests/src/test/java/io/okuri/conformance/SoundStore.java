package io.okuri.conformance;

import io.okuri.StoreException;
import io.okuri.local.MemoryStore;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A store that keeps every rule, for a test to spoil in one way. All clients are one object. */
class SoundStore implements ConditionalObjectStore {
  static final WriteResult REFUSED = new WriteResult.Refused();

  final MemoryStore objects = new MemoryStore();

  @Override
  public Optional<StoredObject> read(String key) {
    return objects.read(key);
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    return read(key)
        .map(object -> object.version().equals(known) ? new ReadResult.Unchanged() : object)
        .orElseGet(ReadResult.Absent::new);
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    return objects.readRange(key, offset, length);
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    return write(ConditionalWrite.create(key, body));
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    return write(ConditionalWrite.replace(key, expected, body));
  }

  @Override
  public void delete(List<String> keys) {
    objects.delete(keys);
  }

  @Override
  public KeyPage list(String prefix, String pageToken) {
    return objects.list(prefix, pageToken);
  }

  @Override
  public StoreLimits limits() {
    return StoreLimits.none();
  }

  @Override
  public void close() {}

  /** The client that reaches this store by way of an {@link EchoServer}'s endpoint. */
  SoundStore at(URI endpoint) {
    return new RemoteStore(this, endpoint, this::afterLostReply);
  }

  WriteResult afterLostReply(ConditionalWrite write, StoreException failure) {
    return new WriteResult.Unknown(failure);
  }

  /** Both kinds of conditional write. */
  WriteResult write(ConditionalWrite write) {
    return write.sendTo(objects);
  }

  /** Makes a write whatever its condition. */
  final synchronized WriteResult force(ConditionalWrite write) {
    Optional<Version> current = objects.read(write.key()).map(StoredObject::version);
    return new ConditionalWrite(write.key(), current, write.body()).sendTo(objects);
  }

  final boolean holds(ConditionalWrite write) {
    return objects.read(write.key()).map(StoredObject::version).equals(write.expected());
  }

  final List<String> keys(String prefix) {
    KeyPage page = objects.list(prefix, null);
    List<String> keys = new ArrayList<>(page.keys());
    while (page.next().isPresent()) {
      page = objects.list(prefix, page.next().get());
      keys.addAll(page.keys());
    }
    return keys;
  }
}
