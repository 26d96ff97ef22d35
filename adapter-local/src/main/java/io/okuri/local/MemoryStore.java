package io.okuri.local;

import io.okuri.Finding;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A store on the heap, for tests. Every write gets a new version, and replacing an absent key is
 * refused.
 *
 * <pre>{@code
 * Okuri okuri = Okuri.open(new MemoryStore(), OkuriOptions.defaults());
 * }</pre>
 */
public final class MemoryStore implements ConditionalObjectStore {
  private static final int PAGE_SIZE = 1_000;

  private final ConcurrentNavigableMap<String, StoredObject> objects =
      new ConcurrentSkipListMap<>();
  private final AtomicLong writes = new AtomicLong();

  /** An empty store that no URL reaches, and that lasts until it is garbage collected. */
  public MemoryStore() {}

  @Override
  public Optional<StoredObject> read(String key) {
    return Optional.ofNullable(objects.get(ArgumentChecks.checkKey(key)));
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    return read(key)
        .map(object -> object.version().equals(known) ? new ReadResult.Unchanged() : object)
        .orElseGet(ReadResult.Absent::new);
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    ArgumentChecks.checkRange(offset, length);
    return read(key).map(object -> slice(object.body(), offset, length));
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    StoredObject next = withNewVersion(body);
    return objects.putIfAbsent(ArgumentChecks.checkKey(key), next) == null
        ? new WriteResult.Applied(next.version())
        : new WriteResult.Refused();
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    StoredObject next = withNewVersion(body);
    Optional<StoredObject> current = read(key).filter(object -> object.version().equals(expected));
    return current.isPresent() && objects.replace(key, current.get(), next)
        ? new WriteResult.Applied(next.version())
        : new WriteResult.Refused();
  }

  @Override
  public void delete(List<String> keys) {
    keys.forEach(ArgumentChecks::checkKey);
    keys.forEach(objects::remove);
  }

  @Override
  public KeyPage list(String prefix, @Nullable String pageToken) {
    ArgumentChecks.checkPrefix(prefix);
    List<String> keys =
        objects.tailMap(pageToken == null ? prefix : pageToken, false).keySet().stream()
            .takeWhile(key -> key.startsWith(prefix))
            .limit(PAGE_SIZE)
            .toList();
    return new KeyPage(
        keys, keys.size() < PAGE_SIZE ? Optional.empty() : Optional.of(keys.get(PAGE_SIZE - 1)));
  }

  @Override
  public StoreLimits limits() {
    return StoreLimits.none();
  }

  @Override
  public StoreDescription describe() {
    String risk = "the objects are on the heap, and are lost when this process ends";
    return new StoreDescription(
        "the memory of this process",
        Optional.of(Instant.now()),
        List.of(new Finding(Finding.Severity.WARNING, "durability", risk)),
        List.of());
  }

  /** Does nothing: the objects stay, and the store can still be used. */
  @Override
  public void close() {}

  private StoredObject withNewVersion(byte[] body) {
    return new StoredObject(body, new Version(Long.toString(writes.incrementAndGet())));
  }

  private static byte[] slice(byte[] body, long offset, int length) {
    int from = (int) Math.min(offset, body.length);
    return Arrays.copyOfRange(body, from, from + Math.min(length, body.length - from));
  }
}
