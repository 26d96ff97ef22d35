package io.okuri.engine.storage;

import io.okuri.engine.value.ObjectId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * What a node remembers of objects. Decoded indexes are kept apart from bytes that were read ahead,
 * which pass through so fast that they would push everything else out.
 */
public final class ObjectCache {
  /** The ranges of one object, newest first. */
  private record Ranges(List<FetchedRange> all) {}

  private final long rangeBytes;
  private final LruCache values;
  private final LruCache bytes;

  private final Map<FetchedRange.Range, CompletableFuture<Optional<FetchedRange>>> reads =
      new LinkedHashMap<>();

  public ObjectCache(long capacity) {
    this.values = new LruCache(capacity / 3 * 2);
    this.bytes = new LruCache(capacity / 3);
    this.rangeBytes = capacity / 3 / 4;
  }

  LruCache values() {
    return values;
  }

  Optional<FetchedRange> rangeWith(ObjectPart<?> part) {
    return rangesOf(part.object()).stream().filter(read -> read.range().covers(part)).findFirst();
  }

  /**
   * Receivers go through an object in order, so only a shared one has several ranges worth keeping.
   */
  void keep(FetchedRange read, boolean shared) {
    List<FetchedRange> kept = new ArrayList<>(List.of(read));
    long size = read.bytes().length();
    for (FetchedRange older : shared ? rangesOf(read.range().object()) : List.<FetchedRange>of()) {
      if (!older.range().equals(read.range()) && size + older.bytes().length() + 64 <= rangeBytes) {
        kept.add(older);
        size += older.bytes().length() + 64;
      }
    }
    bytes.put(read.range().object(), new Ranges(kept), size);
  }

  void forgetBytes(ObjectId object) {
    bytes.remove(object);
  }

  private List<FetchedRange> rangesOf(ObjectId object) {
    return bytes.get(object) instanceof Ranges known ? known.all() : List.of();
  }

  /** The reads that are under way. */
  Map<FetchedRange.Range, CompletableFuture<Optional<FetchedRange>>> reads() {
    return reads;
  }
}
