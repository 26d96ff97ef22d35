package io.okuri.r2;

import io.okuri.conformance.StoreConformance;
import io.okuri.fixtures.MiniflareExtension;
import io.okuri.fixtures.R2Bucket;
import io.okuri.spi.ConditionalObjectStore;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(MiniflareExtension.class)
final class R2ConformanceTest extends StoreConformance {
  private final R2Bucket bucket;

  R2ConformanceTest(R2Bucket bucket) {
    this.bucket = bucket;
  }

  @Override
  protected ConditionalObjectStore openClient() {
    return TestStores.ADAPTER.open(bucket);
  }
}
