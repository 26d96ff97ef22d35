package io.okuri.simulation.soak;

import io.okuri.StoreException;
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

/**
 * A store that can be made to hang: each request then keeps its thread, and takes effect when the
 * store comes back. It tells the ledger which messages are in each write.
 */
final class HangingStore implements ConditionalObjectStore {
  private final ConditionalObjectStore store;
  private final SendLedger ledger;
  private boolean hanging;

  HangingStore(ConditionalObjectStore store, SendLedger ledger) {
    this.store = store;
    this.ledger = ledger;
  }

  synchronized void setHanging(boolean hanging) {
    this.hanging = hanging;
    notifyAll();
  }

  @Override
  public Optional<StoredObject> read(String key) {
    return whenUp().read(key);
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    return whenUp().readIfChanged(key, known);
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    return whenUp().readRange(key, offset, length);
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    return write(key, body, () -> whenUp().create(key, body));
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    return write(key, body, () -> whenUp().replace(key, expected, body));
  }

  @Override
  public void delete(List<String> keys) {
    whenUp().delete(keys);
  }

  @Override
  public KeyPage list(String prefix, @Nullable String pageToken) {
    return whenUp().list(prefix, pageToken);
  }

  @Override
  public StoreLimits limits() {
    return store.limits();
  }

  @Override
  public void close() {
    store.close();
  }

  private WriteResult write(String key, byte[] body, Supplier<WriteResult> request) {
    List<Long> serials = SerialTag.findAll(body);
    ledger.writeBegan(serials);
    WriteResult result = request.get();
    if (key.endsWith(".segment")) {
      ledger.uploadFinished(serials);
    }
    return result;
  }

  private synchronized ConditionalObjectStore whenUp() {
    try {
      while (hanging) {
        wait();
      }
      return store;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StoreException(StoreException.Kind.UNAVAILABLE, "interrupted in an outage", e);
    }
  }
}
