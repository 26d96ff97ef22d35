package io.okuri.s3;

import io.okuri.conformance.StoreConformance;
import io.okuri.fixtures.MinioBucket;
import io.okuri.fixtures.MinioExtension;
import io.okuri.spi.ConditionalObjectStore;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(MinioExtension.class)
final class S3ConformanceTest extends StoreConformance {
  private final MinioBucket bucket;

  S3ConformanceTest(MinioBucket bucket) {
    this.bucket = bucket;
  }

  @Override
  protected ConditionalObjectStore openClient() {
    return TestStores.ADAPTER.open(bucket);
  }
}
