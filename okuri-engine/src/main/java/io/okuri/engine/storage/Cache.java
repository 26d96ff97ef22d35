package io.okuri.engine.storage;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * What a node remembers of objects. Decoded indexes are kept apart from bytes that were read ahead,
 * which pass through so fast that they would push everything else out.
 */
public final class Cache {
  private final Lru values;
  private final Lru bytes;

  private final Map<Chunk.Range, CompletableFuture<Optional<Chunk>>> reads = new LinkedHashMap<>();

  public Cache(long capacity) {
    this.values = new Lru(capacity / 3 * 2);
    this.bytes = new Lru(capacity / 3);
  }

  Lru values() {
    return values;
  }

  Lru bytes() {
    return bytes;
  }

  /** The reads that are under way. */
  Map<Chunk.Range, CompletableFuture<Optional<Chunk>>> reads() {
    return reads;
  }
}
