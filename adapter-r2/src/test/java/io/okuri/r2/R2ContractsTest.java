package io.okuri.r2;

import static io.okuri.r2.TestStores.ADAPTER;

import io.okuri.fixtures.contract.FaultsContract;
import io.okuri.fixtures.contract.OperationsContract;
import io.okuri.fixtures.contract.SetUpContract;
import io.okuri.fixtures.s3.MiniflareExtension;
import io.okuri.fixtures.s3.R2Bucket;
import io.okuri.spi.WriteResult;
import java.io.IOException;
import java.util.function.Supplier;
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

    /**
     * Miniflare may reset the connection of a write that it refuses with its body unread. The store
     * rightly calls that unknown, so the writer asks again, as the engine would.
     */
    @Override
    protected WriteResult contend(Supplier<WriteResult> write) {
      WriteResult result = write.get();
      for (int retries = 0; retries < 3 && result instanceof WriteResult.Unknown; retries++) {
        result = write.get();
      }
      return result;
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
