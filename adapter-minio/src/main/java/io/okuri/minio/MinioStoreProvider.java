package io.okuri.minio;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreProvider;
import io.okuri.spi.StoreUrl;
import java.util.Set;

/**
 * Opens {@code minio://bucket/prefix}. {@link MinioStore#builder(StoreUrl)} describes the options.
 */
public final class MinioStoreProvider implements StoreProvider {
  @Override
  public String scheme() {
    return "minio";
  }

  @Override
  public Set<String> options() {
    return Set.of("region", "endpoint", "caFile", "proxy", "timeout");
  }

  @Override
  public ConditionalObjectStore open(StoreUrl url) {
    return MinioStore.builder(url).build();
  }
}
