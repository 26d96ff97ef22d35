package io.okuri.minio;

import io.okuri.conformance.StoreConformance;
import io.okuri.fixtures.MinioBucket;
import io.okuri.fixtures.MinioExtension;
import io.okuri.spi.ConditionalObjectStore;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(MinioExtension.class)
final class MinioConformanceTest extends StoreConformance {
  private final MinioBucket bucket;

  MinioConformanceTest(MinioBucket bucket) {
    this.bucket = bucket;
  }

  @Override
  protected ConditionalObjectStore openClient() {
    return TestStores.ADAPTER.open(bucket);
  }
}
