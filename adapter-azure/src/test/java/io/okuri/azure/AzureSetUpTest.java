package io.okuri.azure;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.NO_BUCKET;
import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.azure.TestStores.NEW;
import static io.okuri.azure.TestStores.OLD;
import static io.okuri.azure.TestStores.applied;
import static io.okuri.azure.TestStores.blobsIn;
import static io.okuri.azure.TestStores.clientOf;
import static io.okuri.azure.TestStores.error;
import static io.okuri.azure.TestStores.failure;
import static io.okuri.azure.TestStores.failuresOfEveryOperation;
import static io.okuri.azure.TestStores.signature;
import static io.okuri.azure.TestStores.storeIn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.AzureNamedKeyCredential;
import com.azure.core.credential.AzureSasCredential;
import com.azure.core.credential.TokenCredential;
import com.azure.core.http.HttpClient;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.models.CustomerProvidedKey;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.fixtures.azure.AzureContainer;
import io.okuri.fixtures.azure.AzuriteExtension;
import io.okuri.fixtures.net.FaultProxy;
import io.okuri.fixtures.net.HttpRequest;
import io.okuri.fixtures.net.Loopback;
import io.okuri.fixtures.net.PrivateCertificate;
import io.okuri.spi.WriteResult;
import io.okuri.support.Route;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import reactor.core.publisher.Mono;

/** Each setting takes effect, and a wrong one is named by whichever operation meets it first. */
@ExtendWith(AzuriteExtension.class)
@Isolated("a port that it found unused must stay so")
final class AzureSetUpTest {
  private static final String WRONG_KEY =
      Base64.getEncoder().encodeToString("hunter2".getBytes(UTF_8));

  private static PrivateCertificate certificate;

  private final AzureContainer container;

  AzureSetUpTest(AzureContainer container) {
    this.container = container;
  }

  @BeforeAll
  static void makeCertificate(@TempDir Path directory) throws Exception {
    certificate = PrivateCertificate.createIn(directory);
  }

  @Test
  void theEnvironmentsConnectionStringIsEnough() {
    try (AzureStore store = AzureStore.builder(container.name()).build(container.environment())) {
      applied(store.create("k", OLD));
    }
    assertThat(blobsIn(container).getBlobClient("k").exists()).isTrue();
  }

  @Test
  void aMissingContainerIsNamed() {
    AzureStore store = AzureStore.builder("nowhere").build(container.environment());

    assertThat(failuresOfEveryOperation(NO_BUCKET, store))
        .map(Throwable::getMessage)
        .allMatch(m -> m.contains("container 'nowhere' does not exist at " + container.endpoint()));
  }

  @Test
  void aWrongKeyIsNamedButNotShown() {
    AzureStore store = storeIn(container).credentials(key(WRONG_KEY)).build();

    assertThat(failuresOfEveryOperation(FORBIDDEN, store))
        .map(Throwable::getMessage)
        .allMatch(m -> m.contains(container.endpoint() + " does not accept the credentials"))
        .noneMatch(m -> m.contains(WRONG_KEY));
    assertThat(blobsIn(container).listBlobs()).isEmpty();
  }

  @Test
  void aKeyThatIsNotBase64SignsNothing() {
    AzureStore store = storeIn(container).credentials(key("not base64!")).build();

    assertThat(failuresOfEveryOperation(FORBIDDEN, store))
        .allSatisfy(e -> assertThat(e).hasMessageContaining("no credentials"));
  }

  @Test
  void aSignatureThatDoesNotFitInAUrlIsNotRepeated() {
    AzureSasCredential mangled = new AzureSasCredential("sig=hunter2 and more");

    assertThat(failuresOfEveryOperation(FORBIDDEN, storeIn(container).credentials(mangled).build()))
        .allSatisfy(e -> assertThat(e).rootCause().hasMessageNotContaining("hunter2"));
  }

  @Test
  void aLentClientsEncryptionKeyGoesWithAWrite() throws IOException {
    CustomerProvidedKey key = new CustomerProvidedKey(new byte[32]);
    try (FaultProxy tls = FaultProxy.to(container.endpoint(), certificate)) {
      HttpClient trusting =
          HttpTransport.over(
              Route.to(tls.endpoint(), null), certificate.caFile(), Duration.ofMinutes(1));
      BlobServiceClient client =
          clientOf(container.behind(tls))
              .httpClient(trusting)
              .customerProvidedKey(key)
              .buildClient();
      try (AzureStore store = AzureStore.builder(container.name()).client(client).build()) {
        tls.onNext("PUT", error(412, "ConditionNotMet")); // Azurite cannot encrypt.
        assertThat(store.create("k", OLD)).isEqualTo(new WriteResult.Refused());
      }

      assertThat(tls.requests().get(0).headers())
          .containsEntry("x-ms-encryption-key-sha256", key.getKeySha256());
    }
  }

  @Test
  void aKeyCanRotate() {
    AzureNamedKeyCredential key = key(WRONG_KEY);
    try (AzureStore store = storeIn(container).credentials(key).build()) {
      failure(FORBIDDEN, () -> store.create("k", OLD));

      key.update(container.account(), container.accountKey());
      applied(store.create("k", OLD));
    }
  }

  @Test
  void aSignatureCanRotateAndOneThatAllowsTooLittleIsToldWhatItLacks() {
    AzureSasCredential signature = new AzureSasCredential(signature(container, "l"));
    try (AzureStore store = storeIn(container).credentials(signature).build()) {
      assertThat(failure(FORBIDDEN, () -> store.read("k")))
          .hasMessageContaining("read, write, delete and list")
          .hasMessageNotContaining("sig=");

      signature.update(signature(container, "r"));
      assertThat(store.read("k")).isEmpty();
    }
  }

  @Test
  void theDocumentedPermissionsAreEnoughForAQueue() {
    String connectionString =
        "BlobEndpoint=%s;SharedAccessSignature=%s"
            .formatted(container.endpoint(), signature(container, "rwdl"));
    try (AzureStore store = storeIn(container).connectionString(connectionString).build();
        Okuri okuri = Okuri.open(store, OkuriOptions.defaults())) {
      MessageQueue queue = okuri.openOrCreate("jobs");
      queue.send(Message.of(new byte[300_000]));
      queue.ack(queue.receive(Duration.ZERO).orElseThrow().receipt());
      queue.admin().gc();

      assertThat(queue.stats().isEmpty()).isTrue();
      applied(store.create("k", OLD));
      store.delete(List.of("k"));
      assertThat(store.list("", null).keys()).isNotEmpty().doesNotContain("k");
    }
  }

  @Test
  void tokensAreRenewedAndAFailedRenewalIsWorthAnotherTry() throws IOException {
    Mono<AccessToken> none = Mono.error(new IllegalStateException("cannot parse hunter2"));
    AtomicReference<Mono<AccessToken>> vault = new AtomicReference<>(none);
    try (FaultProxy tls = FaultProxy.to(container.endpoint(), certificate);
        AzureStore store = trusting(tls).credentials(request -> vault.get()).build()) {
      assertThat(failure(FORBIDDEN, () -> store.create("k", OLD)))
          .hasMessageContaining("no credentials")
          .hasMessageNotContaining("hunter2");

      for (String token : List.of("first", "second")) {
        vault.set(
            Mono.just(new AccessToken(token, OffsetDateTime.now(ZoneOffset.UTC).minusDays(1))));
        tls.onNext("GET", error(404, "BlobNotFound"));
        assertThat(store.read("k")).isEmpty();
      }

      vault.set(none);
      assertThat(failure(UNAVAILABLE, () -> store.create("k", NEW)))
          .hasMessageContaining("renewed");
      assertThat(tls.requests())
          .map(request -> request.headers().get("authorization"))
          .containsExactly("Bearer first", "Bearer second");
    }
  }

  @Test
  void theDeadlineCoversASourceOfTokensThatBlocks() throws IOException {
    CompletableFuture<AccessToken> never = new CompletableFuture<>();
    TokenCredential stuck = request -> Mono.just(never.join());
    try (FaultProxy tls = FaultProxy.to(container.endpoint(), certificate);
        AzureStore store =
            trusting(tls).credentials(stuck).timeout(Duration.ofMillis(200)).build()) {
      assertThat(failure(UNAVAILABLE, () -> store.read("k"))).hasMessageContaining("timeout=200ms");
    } finally {
      never.cancel(true);
    }
  }

  @Test
  void anUnreachableEndpointIsNamedAndAWriteToItCertainlyDidNotLand() throws IOException {
    URI nobody = Loopback.unusedEndpoint().resolve("/" + container.account());

    assertThat(failuresOfEveryOperation(UNAVAILABLE, storeIn(container).endpoint(nobody).build()))
        .allSatisfy(e -> assertThat(e).hasMessageContaining(nobody + " is unreachable"));
  }

  @Test
  void aProxyCarriesRequestsWhetherOrNotTheEndpointHasAPath() throws IOException {
    URI server = Loopback.unusedEndpoint();
    try (FaultProxy proxy = FaultProxy.to(container.endpoint())) {
      for (String path : List.of("", "/contoso/")) {
        AzureStoreBuilder builder = storeIn(container, "&proxy=" + proxy.endpoint());
        try (AzureStore store = builder.endpoint(URI.create(server + path)).build()) {
          proxy.onNext("GET", error(404, "BlobNotFound"));
          assertThat(store.read("k")).isEmpty();
        }
      }

      assertThat(proxy.requests())
          .map(HttpRequest::target)
          .containsExactly(
              server + "/" + container.name() + "/prod%2Fk",
              server + "/contoso/" + container.name() + "/prod%2Fk");
    }
  }

  @Test
  void aPrivateCertificateIsTrustedOnlyWhenItIsNamed() throws IOException {
    try (FaultProxy tls = FaultProxy.to(container.endpoint(), certificate)) {
      assertThat(failuresOfEveryOperation(REJECTED, storeIn(container.behind(tls)).build()))
          .allSatisfy(e -> assertThat(e).hasMessageContainingAll("is not trusted", "caFile"));

      try (AzureStore store = trusting(tls).build()) {
        applied(store.create("k", OLD));
        assertThat(store.read("k").orElseThrow().body()).isEqualTo(OLD);
      }
    }
  }

  private AzureStoreBuilder trusting(FaultProxy tls) {
    return storeIn(container.behind(tls), "&caFile=" + certificate.caFile());
  }

  private AzureNamedKeyCredential key(String secret) {
    return new AzureNamedKeyCredential(container.account(), secret);
  }
}
