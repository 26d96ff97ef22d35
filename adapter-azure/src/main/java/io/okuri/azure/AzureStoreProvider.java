package io.okuri.azure;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreProvider;
import io.okuri.spi.StoreUrl;
import java.util.Set;

/**
 * Opens {@code azure://container/prefix}. {@link AzureStore#builder(StoreUrl)} describes the
 * options.
 */
public final class AzureStoreProvider implements StoreProvider {
  @Override
  public String scheme() {
    return "azure";
  }

  @Override
  public Set<String> options() {
    return Set.of("account", "endpoint", "caFile", "proxy", "timeout");
  }

  @Override
  public ConditionalObjectStore open(StoreUrl url) {
    return AzureStore.builder(url).build();
  }
}
