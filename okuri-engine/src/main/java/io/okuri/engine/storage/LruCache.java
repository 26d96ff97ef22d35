package io.okuri.engine.storage;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A map that is bounded by the size of its values. The least recently used goes first. */
final class LruCache {
  private record Entry(Object value, long bytes) {}

  private final long capacity;
  private final Map<Object, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
  private long bytes;

  LruCache(long capacity) {
    this.capacity = capacity;
  }

  @Nullable Object get(Object key) {
    Entry entry = entries.get(key);
    return entry == null ? null : entry.value();
  }

  void put(Object key, Object value, long size) {
    remove(key);
    if (size > capacity / 4) {
      return;
    }
    entries.put(key, new Entry(value, size));
    bytes += size;
    while (bytes > capacity) {
      remove(entries.keySet().iterator().next());
    }
  }

  void remove(Object key) {
    Entry entry = entries.remove(key);
    bytes -= entry == null ? 0 : entry.bytes();
  }
}
