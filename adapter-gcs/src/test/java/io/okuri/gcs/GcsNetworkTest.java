package io.okuri.gcs;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.fixtures.contract.ContractSupport.failure;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.testing.http.MockHttpTransport;
import com.google.api.client.testing.http.MockLowLevelHttpResponse;
import com.google.auth.oauth2.ComputeEngineCredentials;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.UserCredentials;
import com.google.cloud.NoCredentials;
import io.okuri.fixtures.contract.NetworkContract;
import io.okuri.fixtures.gcs.GcsBucket;
import io.okuri.fixtures.gcs.GcsExtension;
import io.okuri.fixtures.net.Fault;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import io.okuri.support.PrivateCa;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(GcsExtension.class)
final class GcsNetworkTest extends NetworkContract {
  private final GcsBucket bucket;

  GcsNetworkTest(GcsBucket bucket) {
    super(bucket);
    this.bucket = bucket;
  }

  /** A pod can start before GKE's metadata server is ready. This one opens no socket. */
  @ParameterizedTest
  @ValueSource(ints = {500, 503})
  void aMetadataServerThatIsNotReadyIsWorthAnotherTry(int status) {
    HttpTransport notReady =
        new MockHttpTransport.Builder()
            .setLowLevelHttpResponse(
                new MockLowLevelHttpResponse().setStatusCode(status).setContent(""))
            .build();
    try (GcsStore store =
        GcsStore.builder(StoreUrl.parse(bucket.storeUrl("prod")))
            .credentials(
                ComputeEngineCredentials.newBuilder()
                    .setHttpTransportFactory(() -> notReady)
                    .build())
            .build()) {
      assertThat(failure(UNAVAILABLE, () -> store.read("k")))
          .contains("the token service answered " + status);
    }
  }

  @Test
  void aMissingKeyFileIsNamed() {
    assertThat(System.getenv("GOOGLE_APPLICATION_CREDENTIALS"))
        .as("the variable that the build sets")
        .isEqualTo("no-such-key.json");

    try (GcsStore store =
        GcsStore.builder(StoreUrl.parse(bucket.storeUrl("prod")))
            .credentials(new DefaultCredentials(GoogleCredentials::getApplicationDefault))
            .build()) {
      assertThat(failure(FORBIDDEN, () -> store.read("k")))
          .contains("cannot be loaded; check the file that GOOGLE_APPLICATION_CREDENTIALS names");
    }
  }

  @Override
  protected ConditionalObjectStore open(StoreUrl url) {
    return GcsStore.builder(url).credentials(NoCredentials.getInstance()).build();
  }

  @Override
  protected ConditionalObjectStore open(StoreUrl url, TokenService tokens) {
    HttpTransport http =
        new NetHttpTransport.Builder()
            .setSslSocketFactory(
                PrivateCa.contextOf(tokens.certificate().trust()).getSocketFactory())
            .build();
    return GcsStore.builder(url)
        .credentials(
            UserCredentials.newBuilder()
                .setClientId("me")
                .setClientSecret("hunter2")
                .setRefreshToken("hunter2")
                .setTokenServerUri(tokens.endpoint())
                .setHttpTransportFactory(() -> http)
                .build())
        .build();
  }

  @Override
  protected Refusal refusal() {
    String body = "{\"error\": \"invalid_grant\", \"error_description\": \"hunter2\"}";
    return new Refusal(new Fault.Answer(400, body), "400 invalid_grant");
  }
}
