package io.okuri.conformance;

import io.okuri.StoreException;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * A client that retries as the engine does: it respects the write interval, and tries again after a
 * transient fault or an unknown outcome.
 */
final class RetryingClient {
  private static final int MAX_PAGES = 10_000;

  private final ConditionalObjectStore store;
  private final WritePacer pacer;
  private final RuleContext context;

  RetryingClient(ConditionalObjectStore store, WritePacer pacer, RuleContext context) {
    this.store = store;
    this.pacer = pacer;
    this.context = context;
  }

  /** The same client without the patience. */
  ConditionalObjectStore store() {
    return store;
  }

  ReadResult read(String key) {
    return Retries.of(() -> store.read(key))
        .map(ReadResult.class::cast)
        .orElseGet(ReadResult.Absent::new);
  }

  /** Reads an object that must be there. */
  StoredObject get(String key) {
    if (read(key) instanceof StoredObject object) {
      return object;
    }
    throw context.violation(key, "a read to find the object that was written", "absent");
  }

  ReadResult readIfChanged(String key, Version known) {
    return Retries.of(() -> store.readIfChanged(key, known));
  }

  Optional<byte[]> readRange(String key, long offset, int length) {
    return Retries.of(() -> store.readRange(key, offset, length));
  }

  /** Creates an absent key, with a small body of its own. */
  StoredObject create(String key) {
    return apply(ConditionalWrite.create(key, SampleBodies.small()));
  }

  /** Replaces the current object with a small body of its own. */
  StoredObject replace(String key, StoredObject current) {
    return apply(ConditionalWrite.replace(key, current.version(), SampleBodies.small()));
  }

  /** Makes a write whose condition holds, and gives what the key should now have. */
  StoredObject apply(ConditionalWrite write) {
    if (answer(write) instanceof WriteResult.Applied applied) {
      return new StoredObject(write.body(), applied.version());
    }
    if (read(write.key()) instanceof StoredObject found
        && Arrays.equals(found.body(), write.body())) {
      context.note("a write landed, though its answer was lost or was a refusal");
      return found;
    }
    throw context.violation(write.key(), "a write whose condition holds to be applied", "refused");
  }

  /** Sends a write until it is applied or refused. */
  WriteResult answer(ConditionalWrite write) {
    return Retries.of(
        () -> {
          awaitTurn(write.key());
          WriteResult result = sendNow(write);
          if (result instanceof WriteResult.Unknown unknown) {
            StoreException cause = unknown.cause();
            throw cause.isRetryable()
                ? cause
                : new StoreException(StoreException.Kind.UNAVAILABLE, ReplyText.of(unknown), cause);
          }
          return result;
        });
  }

  /** Waits until the store's limit allows a write to the key. */
  void awaitTurn(String key) {
    pacer.await(key, store.limits().writeInterval());
  }

  /** Sends a write once, without waiting for its turn. */
  WriteResult sendNow(ConditionalWrite write) {
    try {
      return write.sendTo(store);
    } finally {
      pacer.wrote(write.key());
    }
  }

  void delete(List<String> keys) {
    Retries.of(
        () -> {
          keys.forEach(this::awaitTurn);
          try {
            store.delete(keys);
            return keys;
          } finally {
            keys.forEach(pacer::wrote);
          }
        });
  }

  /** Every key that a listing gives, in order and once each. */
  List<String> keys(String prefix) {
    Set<String> keys = new TreeSet<>();
    forEachPage(prefix, page -> keys.addAll(page.keys()));
    return List.copyOf(keys);
  }

  void forEachPage(String prefix, Consumer<KeyPage> action) {
    Optional<String> token = Optional.empty();
    for (int pages = 0; pages < MAX_PAGES; pages++) {
      String from = token.orElse(null);
      KeyPage page = Retries.of(() -> store.list(prefix, from));
      action.accept(page);
      token = page.next();
      if (token.isEmpty()) {
        return;
      }
    }
    throw context.violation(prefix, "a listing to end", "more than " + MAX_PAGES + " pages");
  }

  StoreDescription describe() {
    return Retries.of(store::describe);
  }
}
