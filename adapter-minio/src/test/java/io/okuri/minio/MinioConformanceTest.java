package io.okuri.minio;

import io.okuri.conformance.StoreConformance;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import java.net.URI;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.extension.ExtendWith;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;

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
