package io.okuri.r2;

import io.okuri.fixtures.contract.StsNetworkContract;
import io.okuri.fixtures.s3.MiniflareExtension;
import io.okuri.fixtures.s3.R2Bucket;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(MiniflareExtension.class)
final class R2NetworkTest extends StsNetworkContract {
  R2NetworkTest(R2Bucket bucket) {
    super(TestStores.ADAPTER, bucket);
  }
}
