package io.okuri.simulation.world;

import io.okuri.engine.value.Bytes;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A bucket that keeps the contract, and takes every liberty that the contract allows. */
final class SimulatedStore implements ConditionalObjectStore {
  private final NavigableMap<String, StoredObject> objects = new TreeMap<>();
  private final Scenario scenario;
  private final SeededRandom random;
  private final CoverageTracker coverage;
  private final int salt;
  private long generation;

  SimulatedStore(Scenario scenario, SeededRandom random, CoverageTracker coverage) {
    this.scenario = scenario;
    this.random = random;
    this.coverage = coverage;
    this.salt = 2 * random.between(1 << 20, 1 << 29) + 1;
  }

  List<String> keys() {
    return List.copyOf(objects.keySet());
  }

  /** Changes an object behind every node's back, and gives what was there. */
  Optional<StoredObject> swap(String key, Optional<StoredObject> replacement) {
    return Optional.ofNullable(
        replacement.isPresent() ? objects.put(key, replacement.get()) : objects.remove(key));
  }

  @Override
  public Optional<StoredObject> read(String key) {
    StoredObject object = objects.get(key);
    coverage.read(key, object != null);
    return Optional.ofNullable(object);
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    return read(key)
        .map(
            object ->
                object.version().equals(known) ? new ReadResult.Unchanged() : (ReadResult) object)
        .orElseGet(ReadResult.Absent::new);
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    return read(key)
        .map(object -> Bytes.wrap(object.body()).slice(Math.toIntExact(offset), length).copy());
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    return objects.containsKey(key) ? new WriteResult.Refused() : put(key, body);
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    StoredObject old = objects.get(key);
    if (old == null && scenario.has(Feature.REPLACE_CREATES)) {
      coverage.saw(RarePath.REPLACE_CREATED_A_KEY);
      return put(key, body);
    }
    return old != null && old.version().equals(expected)
        ? put(key, body)
        : new WriteResult.Refused();
  }

  @Override
  public void delete(List<String> keys) {
    keys.forEach(objects::remove);
  }

  /** A token is the last key that was listed, in an order that is fixed but may be scrambled. */
  @Override
  public KeyPage list(String prefix, @Nullable String token) {
    if (!prefix.isEmpty() && !prefix.endsWith("/")) {
      throw new IllegalArgumentException("no store lists the prefix " + prefix);
    }
    boolean shuffled = scenario.has(Feature.SHUFFLED_LISTS);
    Comparator<String> order =
        Comparator.<String>comparingInt(key -> shuffled ? key.hashCode() * salt : 0)
            .thenComparing(Comparator.naturalOrder());
    List<String> left =
        objects.subMap(prefix, prefix + Character.MAX_VALUE).keySet().stream()
            .filter(key -> token == null || token.equals(prefix) || order.compare(key, token) > 0)
            .sorted(order)
            .toList();
    int size = shuffled ? random.oneOf(0, 3, 20, 1000) : 1000;
    if (left.size() <= size) {
      return new KeyPage(left, Optional.empty());
    }
    String next = size > 0 ? left.get(size - 1) : Objects.requireNonNullElse(token, prefix);
    return new KeyPage(left.subList(0, size), Optional.of(next));
  }

  @Override
  public StoreLimits limits() {
    return StoreLimits.none().withWriteInterval(scenario.writeInterval());
  }

  @Override
  public void close() {}

  private WriteResult put(String key, byte[] body) {
    long hash = ((long) Bytes.wrap(body).checksum() << Integer.SIZE) ^ Arrays.hashCode(body);
    Version version =
        new Version(Long.toHexString(scenario.has(Feature.CONTENT_HASHES) ? hash : ++generation));
    objects.put(key, new StoredObject(body.clone(), version));
    coverage.written(key, body, hash);
    return new WriteResult.Applied(version);
  }
}
