package io.okuri.conformance;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.Stores;
import java.util.UUID;

final class MemoryConformanceTest extends StoreConformance {
  private final String url = "mem:" + UUID.randomUUID();

  @Override
  protected ConditionalObjectStore openClient() {
    return Stores.open(url);
  }
}
