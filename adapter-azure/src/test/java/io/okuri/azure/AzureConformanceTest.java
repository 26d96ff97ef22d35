package io.okuri.azure;

import com.azure.core.credential.AzureSasCredential;
import io.okuri.conformance.StoreConformance;
import io.okuri.fixtures.azure.AzureContainer;
import io.okuri.fixtures.azure.AzuriteExtension;
import io.okuri.spi.ConditionalObjectStore;
import java.net.URI;
import java.util.Optional;
import java.util.UUID;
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

  @Override
  protected Optional<URI> endpointToProxy() {
    return Optional.of(container.endpoint()).filter(server -> server.getScheme().equals("http"));
  }

  @Override
  protected ConditionalObjectStore openClientThrough(URI proxy) {
    return TestStores.storeIn(container).endpoint(proxy).build();
  }

  @Override
  protected Optional<ConditionalObjectStore> openDeniedClient() {
    // The signature is a good one, that allows only work on tags.
    AzureSasCredential signature = new AzureSasCredential(TestStores.signature(container, "t"));
    return Optional.of(TestStores.storeIn(container).credentials(signature).build());
  }

  @Override
  protected Optional<ConditionalObjectStore> openClientOfMissingBucket() {
    AzureContainer missing =
        new AzureContainer(
            UUID.randomUUID().toString(),
            container.endpoint(),
            container.account(),
            container.accountKey());
    return Optional.of(TestStores.storeIn(missing).build());
  }
}
