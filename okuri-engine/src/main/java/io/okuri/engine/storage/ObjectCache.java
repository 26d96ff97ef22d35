package io.okuri.engine.storage;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * What a node remembers of objects. Decoded indexes are kept apart from bytes that were read ahead,
 * which pass through so fast that they would push everything else out.
 */
public final class ObjectCache {
  private final LruCache values;
  private final LruCache bytes;

  private final Map<FetchedRange.Range, CompletableFuture<Optional<FetchedRange>>> reads =
      new LinkedHashMap<>();

  public ObjectCache(long capacity) {
    this.values = new LruCache(capacity / 3 * 2);
    this.bytes = new LruCache(capacity / 3);
  }

  LruCache values() {
    return values;
  }

  LruCache bytes() {
    return bytes;
  }

  /** The reads that are under way. */
  Map<FetchedRange.Range, CompletableFuture<Optional<FetchedRange>>> reads() {
    return reads;
  }
}
