package io.okuri.conformance;

import io.okuri.StoreException;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Throttles a write or a delete that comes too soon after the last that changed its key. */
final class LimitedStore extends SoundStore {
  private final Duration interval;
  private final Map<String, Long> changedAt = new HashMap<>();
  private final Set<String> throttledKeys = new TreeSet<>();

  LimitedStore(Duration interval) {
    this.interval = interval;
  }

  @Override
  synchronized WriteResult write(ConditionalWrite write) {
    admit(write.key());
    WriteResult result = super.write(write);
    if (result instanceof WriteResult.Applied) {
      changedAt.put(write.key(), System.nanoTime());
    }
    return result;
  }

  @Override
  public synchronized void delete(List<String> keys) {
    keys.forEach(this::admit);
    super.delete(keys);
    keys.forEach(key -> changedAt.put(key, System.nanoTime()));
  }

  @Override
  public StoreLimits limits() {
    return StoreLimits.none().withWriteInterval(interval);
  }

  synchronized Set<String> throttledKeys() {
    return Set.copyOf(throttledKeys);
  }

  private void admit(String key) {
    if (changedAt.containsKey(key) && System.nanoTime() - changedAt.get(key) < interval.toNanos()) {
      throttledKeys.add(key);
      throw new StoreException(StoreException.Kind.THROTTLED, "write " + key + ": status 429");
    }
  }
}
