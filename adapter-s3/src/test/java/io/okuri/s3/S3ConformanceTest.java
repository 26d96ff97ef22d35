package io.okuri.s3;

import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(MinioExtension.class)
final class S3ConformanceTest extends S3ApiConformance {
  S3ConformanceTest(MinioBucket bucket) {
    super(bucket);
  }
}
