package io.okuri.local;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreProvider;
import io.okuri.spi.StoreUrl;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/**
 * Opens {@code mem:name}. Every open of one name gives the same {@link MemoryStore}.
 *
 * <p>A named store keeps its objects, whether or not anyone has it open, for as long as this class
 * is loaded: usually until the JVM exits. For one that can be garbage collected, call {@link
 * MemoryStore#MemoryStore()}.
 */
public final class MemoryStoreProvider implements StoreProvider {
  // Static because each look-up of a scheme makes a new provider.
  private static final ConcurrentMap<String, MemoryStore> STORES = new ConcurrentHashMap<>();

  /** For {@link java.util.ServiceLoader}. */
  public MemoryStoreProvider() {}

  @Override
  public String scheme() {
    return "mem";
  }

  @Override
  public Set<String> options() {
    return Set.of();
  }

  @Override
  public ConditionalObjectStore open(StoreUrl url) {
    return STORES.computeIfAbsent(url.path(), name -> new MemoryStore());
  }
}
