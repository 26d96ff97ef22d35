package io.okuri.s3;

import io.okuri.fixtures.s3.SeaweedBucket;
import io.okuri.fixtures.s3.SeaweedExtension;
import io.okuri.spi.ConditionalObjectStore;
import java.util.Optional;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SeaweedExtension.class)
final class SeaweedConformanceTest extends S3ApiConformance {
  SeaweedConformanceTest(SeaweedBucket bucket) {
    super(bucket);
  }

  /** An administrator has no missing bucket there, since a write creates it. */
  @Override
  protected Optional<ConditionalObjectStore> openClientOfMissingBucket() {
    return Optional.empty();
  }
}
