package io.okuri.gcs;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.gcs.TestStores.OLD;
import static io.okuri.gcs.TestStores.applied;
import static io.okuri.gcs.TestStores.failure;
import static io.okuri.gcs.TestStores.storeIn;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.cloud.NoCredentials;
import io.okuri.fixtures.gcs.GcsBucket;
import io.okuri.fixtures.net.FaultProxy;
import io.okuri.fixtures.net.Loopback;
import io.okuri.fixtures.net.PrivateCertificate;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import io.okuri.spi.Stores;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** Credentials, trust, proxies and billing. */
@Isolated("a port that it found unused must stay so")
final class GcsSetUpTest extends ProxiedStoreTest {
  /** Credentials whose token a test can change, or take away. */
  private static final class Vault extends GoogleCredentials {
    volatile String token = "first";

    @Override
    public AccessToken refreshAccessToken() throws IOException {
      if (token == null) {
        throw new IOException("cannot parse s3cret");
      }
      return new AccessToken(token, null);
    }
  }

  private final Vault vault = new Vault();

  @Test
  void aPlainHttpEndpointIsSentNoCredentials() {
    try (ConditionalObjectStore opened = Stores.open(bucket.storeUrl("prod"))) {
      applied(opened.create("k", OLD));
    }

    assertThat(proxy.requests().get(0).headers()).doesNotContainKey("authorization");
  }

  @Test
  void aRejectedTokenIsRenewedForTheNextRequest() {
    bucket.state().requireToken("first");
    try (GcsStore rotating = storeIn(bucket).credentials(vault).build()) {
      applied(rotating.create("a", OLD));

      vault.token = "second";
      bucket.state().requireToken("second");

      assertThat(failure(UNAVAILABLE, () -> rotating.create("b", OLD))).doesNotContain("first");
      applied(rotating.create("b", OLD));
      rotating.delete(List.of("absent"));
    }
  }

  @Test
  void aTokenThatNeverWorkedAndCannotBeRenewedIsForbidden() {
    bucket.state().requireToken("right");
    GoogleCredentials fixed = GoogleCredentials.create(new AccessToken("wrong", null));

    try (GcsStore rejected = storeIn(bucket).credentials(fixed).build()) {
      assertThat(failure(FORBIDDEN, () -> rejected.read("k"))).doesNotContain("wrong");
      failure(FORBIDDEN, rejected::describe);
    }
  }

  @Test
  void withoutATokenNothingIsSentAndTheReasonIsNotQuoted() {
    vault.token = null;

    try (GcsStore locked = storeIn(bucket).credentials(vault).build()) {
      assertThat(failure(FORBIDDEN, () -> locked.create("k", OLD)))
          .contains("GOOGLE_APPLICATION_CREDENTIALS")
          .doesNotContain("s3cret");
    }
    assertThat(proxy.requests()).isEmpty();
  }

  @Test
  void defaultCredentialsAreLookedUpLateAndUntilTheyAreFound() {
    bucket.state().requireToken("first");
    AtomicInteger lookUps = new AtomicInteger();
    DefaultCredentials late =
        new DefaultCredentials(
            () -> {
              if (lookUps.incrementAndGet() == 1) {
                throw new IOException("none yet");
              }
              return vault;
            });

    try (GcsStore patient = storeIn(bucket).credentials(late).build()) {
      assertThat(lookUps).hasValue(0);
      failure(FORBIDDEN, () -> patient.create("k", OLD));
      applied(patient.create("k", OLD));
      assertThat(patient.read("k")).isPresent();
      assertThat(lookUps).hasValue(2);
    }
  }

  @Test
  void aPrivateAuthorityIsTrustedOnlyWhenNamed(@TempDir Path directory) throws Exception {
    PrivateCertificate certificate = PrivateCertificate.createIn(directory);
    try (FaultProxy tls = FaultProxy.to(direct.endpoint(), certificate);
        GcsStore wary = storeIn(direct.behind(tls)).build();
        GcsStore trusting = opened(direct.behind(tls), "&caFile=" + certificate.caFile())) {
      assertThat(failure(REJECTED, () -> wary.create("k", OLD))).contains("not trusted", "caFile");

      applied(trusting.create("k", OLD));
      assertThat(trusting.read("k").orElseThrow().body()).isEqualTo(OLD);
    }
  }

  @Test
  void requestsGoThroughTheProxy() throws IOException {
    GcsBucket nowhere = new GcsBucket(direct.name(), Loopback.unusedEndpoint(), direct.state());

    try (GcsStore proxied = opened(nowhere, "&proxy=" + proxy.endpoint())) {
      applied(proxied.create("k", OLD));
    }

    assertThat(proxy.requests().get(0).target()).startsWith(nowhere.endpoint() + "/upload/");
  }

  @Test
  void theProjectIsBilledForEachRequest() {
    try (GcsStore paying = opened(bucket, "&project=my-project")) {
      applied(paying.create("k", OLD));
      paying.read("k");
      paying.list("", null);
      paying.describe();
    }

    assertThat(proxy.requests())
        .hasSize(4)
        .allSatisfy(request -> assertThat(request.target()).contains("userProject=my-project"));
  }

  private static GcsStore opened(GcsBucket bucket, String options) {
    return GcsStore.builder(StoreUrl.parse(bucket.storeUrl("prod") + options))
        .credentials(NoCredentials.getInstance())
        .build();
  }
}
