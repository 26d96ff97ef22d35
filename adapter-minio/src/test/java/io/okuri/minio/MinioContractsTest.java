package io.okuri.minio;

import static io.okuri.minio.TestStores.ADAPTER;

import io.okuri.fixtures.contract.BucketSettingsContract;
import io.okuri.fixtures.contract.FaultsContract;
import io.okuri.fixtures.contract.OperationsContract;
import io.okuri.fixtures.contract.SetUpContract;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import java.io.IOException;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.ExtendWith;

/** The tests that adapters for S3's API share. */
@ExtendWith(MinioExtension.class)
final class MinioContractsTest {
  @Nested
  final class Operations extends OperationsContract {
    Operations(MinioBucket bucket) {
      super(ADAPTER, bucket);
    }
  }

  @Nested
  final class Faults extends FaultsContract {
    Faults(MinioBucket bucket) throws IOException {
      super(ADAPTER, bucket);
    }
  }

  @Nested
  final class SetUp extends SetUpContract {
    SetUp(MinioBucket bucket) {
      super(ADAPTER, bucket);
    }
  }

  @Nested
  final class BucketSettings extends BucketSettingsContract {
    BucketSettings(MinioBucket bucket) {
      super(ADAPTER, bucket);
    }
  }
}
