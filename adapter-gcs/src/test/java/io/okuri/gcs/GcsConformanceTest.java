package io.okuri.gcs;

import com.google.api.services.storage.StorageScopes;
import com.google.auth.oauth2.ServiceAccountCredentials;
import io.okuri.conformance.StoreConformance;
import io.okuri.fixtures.GcsExtension;
import io.okuri.fixtures.TestBucket;
import io.okuri.spi.ConditionalObjectStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtendWith;

/** Certifies the store on the stand-in, with its rate limit on, or on a given bucket. */
@ExtendWith(GcsExtension.class)
final class GcsConformanceTest extends StoreConformance {
  private final GcsStoreBuilder builder;

  GcsConformanceTest(TestBucket bucket) throws IOException {
    builder = TestStores.storeIn(bucket);
    String keyFile = bucket.environment().get("GOOGLE_APPLICATION_CREDENTIALS");
    if (keyFile != null) {
      try (InputStream key = Files.newInputStream(Path.of(keyFile))) {
        builder.credentials(
            ServiceAccountCredentials.fromStream(key)
                .createScoped(StorageScopes.DEVSTORAGE_READ_WRITE));
      }
    }
  }

  @Override
  protected ConditionalObjectStore openClient() {
    return builder.build();
  }
}
