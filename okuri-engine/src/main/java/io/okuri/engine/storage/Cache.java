package io.okuri.engine.storage;

/**
 * What a node remembers of objects. Decoded indexes are kept apart from bytes that were read ahead,
 * which pass through so fast that they would push everything else out.
 */
public final class Cache {
  private final Lru values;
  private final Lru bytes;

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
}
