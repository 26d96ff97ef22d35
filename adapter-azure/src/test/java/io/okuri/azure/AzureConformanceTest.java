package io.okuri.azure;

import io.okuri.conformance.StoreConformance;
import io.okuri.fixtures.AzureContainer;
import io.okuri.fixtures.AzuriteExtension;
import io.okuri.spi.ConditionalObjectStore;
import org.junit.jupiter.api.extension.ExtendWith;

/** Certifies the adapter on Azurite. */
@ExtendWith(AzuriteExtension.class)
final class AzureConformanceTest extends StoreConformance {
  private final AzureContainer container;

  AzureConformanceTest(AzureContainer container) {
    this.container = container;
  }

  @Override
  protected ConditionalObjectStore openClient() {
    return TestStores.storeIn(container).build();
  }
}
