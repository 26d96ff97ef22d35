package io.okuri.r2;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreProvider;
import io.okuri.spi.StoreUrl;
import java.util.Set;

/** Opens {@code r2://bucket/prefix}. {@link R2Store#builder(StoreUrl)} describes the options. */
public final class R2StoreProvider implements StoreProvider {
  @Override
  public String scheme() {
    return "r2";
  }

  @Override
  public Set<String> options() {
    return Set.of("account", "endpoint", "caFile", "proxy", "timeout");
  }

  @Override
  public ConditionalObjectStore open(StoreUrl url) {
    return R2Store.builder(url).build();
  }
}
