package io.okuri.s3;

import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.fixtures.contract.ContractSupport.NEW;
import static io.okuri.fixtures.contract.ContractSupport.OLD;
import static io.okuri.fixtures.contract.ContractSupport.applied;
import static io.okuri.fixtures.contract.ContractSupport.error;
import static io.okuri.fixtures.contract.ContractSupport.failure;
import static io.okuri.s3.TestStores.storeIn;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.okuri.Finding;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.FaultProxy;
import io.okuri.fixtures.net.HttpRequest;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import io.okuri.spi.ReadResult;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/** What only this adapter does: its options, and how it sets up the SDK. */
@ExtendWith(MinioExtension.class)
final class S3StoreTest {
  private final MinioBucket bucket;

  S3StoreTest(MinioBucket bucket) {
    this.bucket = bucket;
  }

  @Test
  void theLargestObjectIsCopiedNeitherOnItsWayOutNorOnItsWayIn() {
    try (S3Store store = storeIn(bucket).build()) {
      byte[] body = new byte[17 << 20];
      new Random(1).nextBytes(body);
      applied(store.create("loads-the-classes", OLD));
      assertThat(store.read("loads-the-classes")).isPresent();

      long start = allocatedBytes();
      applied(store.create("k", body));
      long written = allocatedBytes();
      byte[] copy = store.read("k").orElseThrow().body();
      long read = allocatedBytes();

      assertThat(Arrays.mismatch(copy, body)).isEqualTo(-1);
      assertThat(written - start).isLessThan(body.length / 2);
      assertThat(read - written).isLessThan(body.length * 3L / 2);
    }
  }

  @Test
  void aWriteAsksBeforeItSendsAndSendsOnlyTheBody() throws IOException {
    try (FaultProxy proxy = FaultProxy.to(bucket.endpoint());
        S3Store watched = storeIn(bucket.behind(proxy)).build()) {
      applied(watched.create("k", OLD));

      assertThat(proxy.requests().get(0).headers())
          .containsEntry("if-none-match", "*")
          .containsEntry("expect", "100-continue")
          .containsEntry("content-length", String.valueOf(OLD.length))
          .doesNotContainKeys("content-encoding", "x-amz-trailer", "x-amz-sdk-checksum-algorithm");
    }
  }

  @Test
  void aBatchDeleteCarriesTheChecksumThatOlderServersNeed() throws IOException {
    try (FaultProxy proxy = FaultProxy.to(bucket.endpoint());
        S3Store watched = storeIn(bucket.behind(proxy)).build()) {
      watched.delete(List.of("k"));

      assertThat(proxy.requests().get(0).headers()).containsKey("content-md5");
    }
  }

  /** No server here has such buckets. Signing as usual spares the mock a session. */
  @Test
  void aPutToADirectoryBucketHasAChecksumThatIsNotMd5() throws IOException {
    try (FaultProxy server = FaultProxy.always(new Fault.Answer(412, ""));
        S3Client client =
            TestStores.clientOf(bucket.behind(server))
                .forcePathStyle(false)
                .disableS3ExpressSessionAuth(true)
                .build();
        S3Store store = S3Store.builder("jobs--use1-az4--x-s3").client(client).build()) {
      assertThat(store.create("k", OLD)).isEqualTo(new WriteResult.Refused());

      assertThat(server.requests().get(0).headers())
          .containsEntry("x-amz-checksum-crc32", "P13U5Q==")
          .doesNotContainKey("content-md5");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "307, TemporaryRedirect",
    "301, PermanentRedirect",
    "400, IllegalLocationConstraintException"
  })
  void aBucketInAnotherRegionIsToldItsOption(int status, String code) throws IOException {
    String body = "<Error><Code>" + code + "</Code></Error>";
    try (FaultProxy proxy = FaultProxy.to(bucket.endpoint());
        S3Store store = storeIn(bucket.behind(proxy)).build()) {
      proxy.onNext("PUT", new Fault.Answer(status, body));
      proxy.onNext("GET", new Fault.Answer(status, body, Map.of("x-amz-bucket-region", "eu-1")));

      assertThat(failure(REJECTED, () -> store.create("k", OLD))).contains("set region=");
      assertThat(failure(REJECTED, () -> store.read("k"))).endsWith("set region=eu-1");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "http://127.0.0.1:1/jobs/, true",
    "http://jobs, false",
    "http://127.0.0.1:1/s3, false"
  })
  void anEndpointIsBlamedOnlyIfItsPathEndsInTheBucketAndARequestFails(URI endpoint, boolean blamed)
      throws IOException {
    try (FaultProxy proxy = FaultProxy.always(error(404, "NoSuchKey"));
        S3Store store =
            S3Store.builder("jobs")
                .endpoint(endpoint)
                .proxy(proxy.endpoint())
                .region(MinioBucket.REGION)
                .credentials(bucket::credentials)
                .build()) {
      assertThat(store.read("k")).isEmpty();
      assertThat(failure(REJECTED, () -> store.list("", null)).contains("off endpoint"))
          .isEqualTo(blamed);
    }
  }

  @Test
  void aServerThatWantsNoQuotesInIfMatchWorksByAnOption() throws IOException {
    try (FaultProxy ceph = FaultProxy.to(bucket.endpoint());
        S3Store store = storeIn(bucket.behind(ceph), "&etagQuotes=false").build()) {
      ceph.onEvery(
          request -> request.headers().getOrDefault("if-match", "").contains("\""),
          error(412, "PreconditionFailed"));

      Version first = applied(store.create("k", OLD));
      applied(store.replace("k", first, NEW));
      assertThat(store.replace("k", first, OLD)).isEqualTo(new WriteResult.Refused());
    }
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
          proxy.onNext("GET", error(404, "NoSuchKey"));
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

  @ParameterizedTest
  @CsvSource({"&sse=AES256, AES256", "&kmsKeyId=" + MinioBucket.KMS_KEY_ID + ", aws:kms"})
  void objectsAreEncryptedAsAskedAndConditionsStillHold(String options, String algorithm) {
    try (S3Store store = storeIn(bucket, options).build();
        S3Store plain = storeIn(bucket, "").build()) {
      assertThat(store.encryptsAtRest()).isTrue();
      assertThat(plain.encryptsAtRest()).isFalse();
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
    ExecutionInterceptor tracing =
        new ExecutionInterceptor() {
          @Override
          public SdkHttpRequest modifyHttpRequest(
              Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
            return context.httpRequest().copy(r -> r.putHeader("X-Trace", "7"));
          }
        };
    try (FaultProxy proxy = FaultProxy.to(bucket.endpoint());
        S3Store store = storeIn(bucket.behind(proxy)).interceptor(tracing).build()) {
      assertThat(store.read("k")).isEmpty();
      assertThat(proxy.requests().get(0).headers()).containsEntry("x-trace", "7");
    }
  }

  /** MinIO has no archive classes, so the reply is faked. */
  @ParameterizedTest
  @CsvSource({
    "<Prefix>prod/</Prefix><Expiration><Days>9</Days></Expiration>, FAILURE",
    "<Prefix>logs/</Prefix><Expiration><Days>9</Days></Expiration>, OK",
    "<Transition><Days>9</Days><StorageClass>GLACIER</StorageClass></Transition>, FAILURE",
    "<Transition><Days>9</Days><StorageClass>STANDARD_IA</StorageClass></Transition>, OK"
  })
  void amazonsOwnKindsOfRuleAreUnderstood(String rule, Finding.Severity severity)
      throws IOException {
    try (FaultProxy proxy = FaultProxy.to(bucket.endpoint());
        S3Store store = storeIn(bucket.behind(proxy)).build()) {
      String rules =
          "<LifecycleConfiguration><Rule><Status>Enabled</Status>%s</Rule></LifecycleConfiguration>";
      proxy.onNext(
          request -> request.target().contains("lifecycle"),
          new Fault.Answer(200, rules.formatted(rule)));

      assertThat(store.describe().findings())
          .filteredOn(finding -> finding.subject().equals("expiry rules"))
          .map(Finding::severity)
          .containsExactly(severity);
      assertThat(proxy.pendingFaults()).isEmpty();
    }
  }

  private static long allocatedBytes() {
    return ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
  }
}
