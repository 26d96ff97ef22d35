package io.okuri.s3;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreProvider;
import io.okuri.spi.StoreUrl;
import java.util.Set;

/** Opens {@code s3://bucket/prefix}. {@link S3Store#builder(StoreUrl)} describes the options. */
public final class S3StoreProvider implements StoreProvider {
  @Override
  public String scheme() {
    return "s3";
  }

  @Override
  public Set<String> options() {
    return Set.of(
        "region",
        "pathStyle",
        "etagQuotes",
        "sse",
        "kmsKeyId",
        "endpoint",
        "caFile",
        "proxy",
        "timeout");
  }

  @Override
  public ConditionalObjectStore open(StoreUrl url) {
    return S3Store.builder(url).build();
  }
}
