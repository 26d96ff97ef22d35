package io.okuri.s3;

import static io.okuri.s3.TestStores.NEW;
import static io.okuri.s3.TestStores.OLD;
import static io.okuri.s3.TestStores.applied;
import static io.okuri.s3.TestStores.failure;
import static io.okuri.s3.TestStores.storeIn;
import static io.okuri.spi.StoreException.Kind.FORBIDDEN;
import static io.okuri.spi.StoreException.Kind.NO_BUCKET;
import static io.okuri.spi.StoreException.Kind.REJECTED;
import static io.okuri.spi.StoreException.Kind.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.FaultProxy;
import io.okuri.fixtures.HttpRequest;
import io.okuri.fixtures.Loopback;
import io.okuri.fixtures.MinioBucket;
import io.okuri.fixtures.MinioExtension;
import io.okuri.fixtures.PrivateCertificate;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreException.Kind;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/** Each setting takes effect, and a wrong one is named by whichever operation meets it first. */
@ExtendWith(MinioExtension.class)
final class S3SetUpTest {
  private final MinioBucket bucket;

  S3SetUpTest(MinioBucket bucket) {
    this.bucket = bucket;
  }

  @Test
  void aMissingBucketIsNamed() {
    S3StoreBuilder builder =
        S3Store.builder("nowhere").endpoint(bucket.endpoint()).credentials(bucket::credentials);

    assertThat(failuresOfEveryOperation(NO_BUCKET, builder.region(MinioBucket.REGION)))
        .allMatch(m -> m.contains("the bucket 'nowhere' does not exist at " + bucket.endpoint()));
  }

  @ParameterizedTest
  @CsvSource({"true, SignatureDoesNotMatch", "false, InvalidAccessKeyId"})
  void wrongCredentialsAreNamedButNotShown(boolean knownKey, String code) {
    String key = knownKey ? bucket.credentials().accessKeyId() : "stranger";
    S3StoreBuilder builder =
        storeIn(bucket).credentials(() -> AwsBasicCredentials.create(key, "hunter2"));

    assertThat(failuresOfEveryOperation(FORBIDDEN, builder))
        .allSatisfy(
            message ->
                assertThat(message)
                    .contains(bucket.endpoint() + " does not accept the credentials", code)
                    .doesNotContain("hunter2"));
    assertThat(bucket.objects()).isEmpty();
  }

  @Test
  void missingCredentialsAreNamedWithoutQuotingTheirProvider() {
    S3StoreBuilder builder =
        storeIn(bucket)
            .credentials(
                () -> {
                  throw new IllegalStateException("cannot parse hunter2");
                });

    assertThat(failuresOfEveryOperation(FORBIDDEN, builder))
        .allSatisfy(m -> assertThat(m).contains("no credentials").doesNotContain("hunter2"));
  }

  @Test
  void credentialsCanRotateAndAFailedRenewalIsWorthAnotherTry() {
    AtomicReference<Optional<AwsCredentials>> vault = new AtomicReference<>();
    try (S3Store store = storeIn(bucket).credentials(() -> vault.get().orElseThrow()).build()) {
      vault.set(Optional.of(AwsBasicCredentials.create("retired", "retired")));
      failure(FORBIDDEN, () -> store.create("k", OLD));

      vault.set(Optional.empty());
      assertThat(failure(UNAVAILABLE, () -> store.create("k", OLD))).contains("renewed");

      vault.set(Optional.of(bucket.credentials()));
      applied(store.create("k", OLD));
    }
  }

  @Test
  void anUnreachableEndpointIsNamedAndAWriteToItCertainlyDidNotLand() throws IOException {
    URI nobody = Loopback.unusedEndpoint();

    assertThat(failuresOfEveryOperation(UNAVAILABLE, storeIn(bucket).endpoint(nobody)))
        .allMatch(message -> message.contains(nobody + " is unreachable"));
  }

  @Test
  void anEndpointNeedsNeitherARegionNorPathStyle() {
    URI byName = URI.create("http://localhost:" + bucket.endpoint().getPort());
    try (S3Store store =
        S3Store.builder(bucket.name()).endpoint(byName).credentials(bucket::credentials).build()) {
      applied(store.create("k", OLD));
    }
  }

  @Test
  void aProxyCarriesRequestsInEitherAddressingStyle() throws IOException {
    String server = "localhost:" + bucket.endpoint().getPort();
    try (FaultProxy proxy = FaultProxy.to(bucket.endpoint())) {
      for (boolean pathStyle : List.of(true, false)) {
        S3StoreBuilder builder = storeIn(bucket, "&proxy=" + proxy.endpoint());
        try (S3Store store =
            builder.endpoint(URI.create("http://" + server)).pathStyle(pathStyle).build()) {
          proxy.onNext("GET", TestStores.error(404, "NoSuchKey"));
          assertThat(store.read("k")).isEmpty();
        }
      }

      assertThat(proxy.requests())
          .map(HttpRequest::target)
          .containsExactly(
              "http://" + server + "/" + bucket.name() + "/prod/k",
              "http://" + bucket.name() + "." + server + "/prod/k");
    }
  }

  @Test
  void aPrivateCertificateIsTrustedOnlyWhenItIsNamed(@TempDir Path directory) throws Exception {
    PrivateCertificate certificate = PrivateCertificate.createIn(directory);
    try (FaultProxy tls = FaultProxy.to(bucket.endpoint(), certificate)) {
      assertThat(failuresOfEveryOperation(REJECTED, storeIn(bucket.behind(tls))))
          .allSatisfy(message -> assertThat(message).contains("is not trusted", "caFile"));

      try (S3Store store = storeIn(bucket.behind(tls), "&caFile=" + certificate.caFile()).build()) {
        applied(store.create("k", OLD));
        assertThat(store.read("k").orElseThrow().body()).isEqualTo(OLD);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"&sse=AES256, AES256", "&kmsKeyId=" + MinioBucket.KMS_KEY_ID + ", aws:kms"})
  void objectsAreEncryptedAsAskedAndConditionsStillHold(String options, String algorithm) {
    try (S3Store store = storeIn(bucket, options).build()) {
      Version first = applied(store.create("k", OLD));
      assertThat(store.read("k").orElseThrow().version()).isEqualTo(first);
      assertThat(store.readIfChanged("k", first)).isEqualTo(new ReadResult.Unchanged());
      applied(store.replace("k", first, NEW));
      assertThat(store.replace("k", first, OLD)).isEqualTo(new WriteResult.Refused());
    }

    HeadObjectResponse head =
        bucket.client().headObject(request -> request.bucket(bucket.name()).key("prod/k"));
    assertThat(head.serverSideEncryptionAsString()).isEqualTo(algorithm);
  }

  @Test
  void anInterceptorCanAddAHeader() throws IOException {
    ExecutionInterceptor identityEncoding =
        new ExecutionInterceptor() {
          @Override
          public SdkHttpRequest modifyHttpRequest(
              Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
            return context.httpRequest().copy(r -> r.putHeader("Accept-Encoding", "identity"));
          }
        };
    try (FaultProxy proxy = FaultProxy.to(bucket.endpoint());
        S3Store store = storeIn(bucket.behind(proxy)).interceptor(identityEncoding).build()) {
      assertThat(store.read("k")).isEmpty();
      assertThat(proxy.requests().get(0).headers()).containsEntry("accept-encoding", "identity");
    }
  }

  private static List<String> failuresOfEveryOperation(Kind kind, S3StoreBuilder builder) {
    Version version = new Version("\"1\"");
    try (S3Store store = builder.build()) {
      return Stream.<Executable>of(
              () -> store.read("k"),
              () -> store.readIfChanged("k", version),
              () -> store.readRange("k", 0, 1),
              () -> store.create("k", OLD),
              () -> store.replace("k", version, NEW),
              () -> store.delete(List.of("k")),
              () -> store.list("", null))
          .map(operation -> failure(kind, operation))
          .toList();
    }
  }
}
