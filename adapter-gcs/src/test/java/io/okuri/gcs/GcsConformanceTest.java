package io.okuri.gcs;

import com.google.api.services.storage.StorageScopes;
import com.google.auth.Credentials;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import com.google.cloud.NoCredentials;
import io.okuri.conformance.StoreConformance;
import io.okuri.fixtures.gcs.GcsBucket;
import io.okuri.fixtures.gcs.GcsExtension;
import io.okuri.fixtures.server.TestBucket;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.extension.ExtendWith;

/** Certifies the store on the stand-in, with its rate limit on, or on a given bucket. */
@ExtendWith(GcsExtension.class)
final class GcsConformanceTest extends StoreConformance {
  private static final String TOKEN = "let-me-in";

  private final TestBucket bucket;
  private final Credentials credentials;

  GcsConformanceTest(TestBucket bucket) throws IOException {
    this.bucket = bucket;
    if (bucket instanceof GcsBucket standIn) {
      standIn.state().requireToken(TOKEN);
      credentials = GoogleCredentials.create(new AccessToken(TOKEN, null));
    } else {
      credentials = keyIn(bucket.environment().get("GOOGLE_APPLICATION_CREDENTIALS"));
    }
  }

  @Override
  protected ConditionalObjectStore openClient() {
    return TestStores.storeIn(bucket).credentials(credentials).build();
  }

  @Override
  protected Optional<URI> endpointToProxy() {
    return Optional.of(bucket.endpoint()).filter(server -> server.getScheme().equals("http"));
  }

  @Override
  protected ConditionalObjectStore openClientThrough(URI proxy) {
    return TestStores.storeIn(bucket).credentials(credentials).endpoint(proxy).build();
  }

  @Override
  protected Optional<ConditionalObjectStore> openDeniedClient() {
    // An emulator that was given by its endpoint lets anyone in.
    return credentials instanceof NoCredentials
        ? Optional.empty()
        : Optional.of(TestStores.storeIn(bucket).build());
  }

  @Override
  protected Optional<ConditionalObjectStore> openClientOfMissingBucket() {
    String url = bucket.storeUrl("prod").replace("//" + bucket.name(), "//" + UUID.randomUUID());
    return Optional.of(GcsStore.builder(StoreUrl.parse(url)).credentials(credentials).build());
  }

  private static Credentials keyIn(String file) throws IOException {
    if (file == null) {
      return NoCredentials.getInstance();
    }
    try (InputStream key = Files.newInputStream(Path.of(file))) {
      return ServiceAccountCredentials.fromStream(key)
          .createScoped(StorageScopes.DEVSTORAGE_READ_WRITE);
    }
  }
}
