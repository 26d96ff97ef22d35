package io.okuri.r2;

import static io.okuri.r2.TestStores.ADAPTER;

import io.okuri.fixtures.MiniflareExtension;
import io.okuri.fixtures.R2Bucket;
import io.okuri.fixtures.contract.FaultsContract;
import io.okuri.fixtures.contract.OperationsContract;
import io.okuri.fixtures.contract.SetUpContract;
import java.io.IOException;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.ExtendWith;

/** The tests that adapters for S3's API share. */
@ExtendWith(MiniflareExtension.class)
final class R2ContractsTest {
  @Nested
  final class Operations extends OperationsContract {
    Operations(R2Bucket bucket) {
      super(ADAPTER, bucket);
    }
  }

  @Nested
  final class Faults extends FaultsContract {
    Faults(R2Bucket bucket) throws IOException {
      super(ADAPTER, bucket);
    }
  }

  @Nested
  final class SetUp extends SetUpContract {
    SetUp(R2Bucket bucket) {
      super(ADAPTER, bucket);
    }
  }
}
