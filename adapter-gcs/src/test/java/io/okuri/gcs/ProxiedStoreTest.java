package io.okuri.gcs;

import io.okuri.fixtures.gcs.GcsBucket;
import io.okuri.fixtures.gcs.GcsExtension;
import io.okuri.fixtures.net.FaultProxy;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** Gives each test a store behind a fault proxy, in a bucket that has no limit on writes. */
@ExtendWith(GcsExtension.class)
abstract class ProxiedStoreTest {
  GcsBucket direct;
  FaultProxy proxy;
  GcsBucket bucket;
  GcsStore store;

  @BeforeEach
  void open(GcsBucket direct) throws IOException {
    this.direct = direct;
    direct.state().writeInterval(Duration.ZERO);
    proxy = FaultProxy.to(direct.endpoint());
    bucket = direct.behind(proxy);
    store = TestStores.storeIn(bucket).build();
  }

  @AfterEach
  void close() throws IOException {
    store.close();
    proxy.close();
  }
}
