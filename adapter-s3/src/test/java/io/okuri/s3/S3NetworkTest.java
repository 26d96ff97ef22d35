package io.okuri.s3;

import io.okuri.fixtures.contract.StsNetworkContract;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(MinioExtension.class)
final class S3NetworkTest extends StsNetworkContract {
  S3NetworkTest(MinioBucket bucket) {
    super(TestStores.ADAPTER, bucket);
  }
}
