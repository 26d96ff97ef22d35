package io.okuri.r2;

import io.okuri.conformance.StoreConformance;
import io.okuri.fixtures.s3.MiniflareExtension;
import io.okuri.fixtures.s3.R2Bucket;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import java.net.URI;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.extension.ExtendWith;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;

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

  @Override
  protected Optional<URI> endpointToProxy() {
    return Optional.of(bucket.endpoint()).filter(server -> server.getScheme().equals("http"));
  }

  @Override
  protected ConditionalObjectStore openClientThrough(URI proxy) {
    String url = bucket.storeUrl("prod").replace(bucket.endpoint().toString(), proxy.toString());
    return TestStores.ADAPTER.open(StoreUrl.parse(url), bucket::credentials);
  }

  @Override
  protected Optional<ConditionalObjectStore> openDeniedClient() {
    return Optional.of(
        TestStores.ADAPTER.open(
            StoreUrl.parse(bucket.storeUrl("prod")),
            () -> AwsBasicCredentials.create(bucket.credentials().accessKeyId(), "wrong")));
  }

  @Override
  protected Optional<ConditionalObjectStore> openClientOfMissingBucket() {
    String url = bucket.storeUrl("prod").replace("//" + bucket.name(), "//" + UUID.randomUUID());
    return Optional.of(TestStores.ADAPTER.open(StoreUrl.parse(url), bucket::credentials));
  }
}
