package io.okuri.gcs;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreProvider;
import io.okuri.spi.StoreUrl;
import java.util.Set;

/** Opens {@code gs://bucket/prefix}. {@link GcsStore#builder(StoreUrl)} describes the options. */
public final class GcsStoreProvider implements StoreProvider {
  @Override
  public String scheme() {
    return "gs";
  }

  @Override
  public Set<String> options() {
    return Set.of("project", "endpoint", "caFile", "proxy", "timeout");
  }

  @Override
  public ConditionalObjectStore open(StoreUrl url) {
    return GcsStore.builder(url).build();
  }
}
