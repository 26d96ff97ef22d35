package io.okuri.sqs;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.StoreException;
import io.okuri.local.MemoryStore;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** A store in memory, whose writes can be held up, and which can be put out of reach. */
final class UnreliableStore implements ConditionalObjectStore {
  private volatile boolean encrypting;
  private final MemoryStore store = new MemoryStore();
  private final Semaphore held = new Semaphore(0);
  private volatile CompletableFuture<Void> writable = completedFuture(null);
  private volatile boolean down;
  private volatile RuntimeException failure;

  void holdWrites() {
    writable = new CompletableFuture<>();
  }

  void awaitHeldWrite() throws InterruptedException {
    held.acquire();
  }

  void letWritesGo() {
    writable.complete(null);
  }

  /** Has every request throw this, or with null work again. */
  void failWith(RuntimeException failure) {
    this.failure = failure;
  }

  void setDown(boolean down) {
    this.down = down;
  }

  @Override
  public Optional<StoredObject> read(String key) {
    return reachable().read(key);
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    return reachable().readIfChanged(key, known);
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    return reachable().readRange(key, offset, length);
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    return writable().create(key, body);
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    return writable().replace(key, expected, body);
  }

  @Override
  public void delete(List<String> keys) {
    reachable().delete(keys);
  }

  @Override
  public KeyPage list(String prefix, String pageToken) {
    return reachable().list(prefix, pageToken);
  }

  void setEncrypting(boolean encrypting) {
    this.encrypting = encrypting;
  }

  @Override
  public boolean encryptsAtRest() {
    return encrypting;
  }

  @Override
  public StoreLimits limits() {
    return store.limits();
  }

  @Override
  public void close() {}

  private MemoryStore writable() {
    if (!writable.isDone()) {
      held.release();
      writable.join();
    }
    return reachable();
  }

  private MemoryStore reachable() {
    RuntimeException thrown = failure;
    if (thrown != null) {
      throw thrown;
    }
    if (down) {
      throw new StoreException(StoreException.Kind.UNAVAILABLE, "secret-bucket is unreachable");
    }
    return store;
  }
}
