package io.okuri.s3;

import static io.okuri.s3.TestStores.NEW;
import static io.okuri.s3.TestStores.OLD;
import static io.okuri.s3.TestStores.applied;
import static io.okuri.s3.TestStores.error;
import static io.okuri.s3.TestStores.failure;
import static io.okuri.s3.TestStores.storeIn;
import static io.okuri.s3.TestStores.unknown;
import static io.okuri.spi.StoreException.Kind.FORBIDDEN;
import static io.okuri.spi.StoreException.Kind.REJECTED;
import static io.okuri.spi.StoreException.Kind.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.Fault;
import io.okuri.fixtures.FaultProxy;
import io.okuri.fixtures.HttpRequest;
import io.okuri.fixtures.MinioBucket;
import io.okuri.fixtures.MinioExtension;
import io.okuri.spi.StoreException.Kind;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What goes over the wire, and what comes of a reply that is lost, cut short or an error. */
@ExtendWith(MinioExtension.class)
final class S3FaultsTest {
  private final FaultProxy proxy;
  private final MinioBucket bucket;
  private final S3Store store;

  S3FaultsTest(MinioBucket direct) throws IOException {
    proxy = FaultProxy.to(direct.endpoint());
    bucket = direct.behind(proxy);
    store = storeIn(bucket).build();
  }

  @AfterEach
  void close() throws IOException {
    store.close();
    proxy.close();
  }

  @Test
  void aWriteAsksBeforeItSendsAndSendsOnlyTheBody() {
    applied(store.create("k", OLD));

    assertThat(proxy.requests().get(0).headers())
        .containsEntry("if-none-match", "*")
        .containsEntry("expect", "100-continue")
        .containsEntry("content-length", String.valueOf(OLD.length))
        .doesNotContainKeys("content-encoding", "x-amz-trailer", "x-amz-sdk-checksum-algorithm");
  }

  @Test
  void aBatchDeleteCarriesTheChecksumThatOlderServersNeed() {
    store.delete(List.of("k"));

    assertThat(proxy.requests().get(0).headers()).containsKey("content-md5");
  }

  @Test
  void deletingNothingMakesNoRequest() {
    store.delete(List.of());

    assertThat(proxy.requests()).isEmpty();
  }

  @Test
  void aPutThatLandsAndLosesItsReplyIsUnknownAndIsNotRepeated() {
    proxy.onNext("PUT", new Fault.DropReply());

    assertThat(unknown(store.create("k", OLD)).isRetryable()).isTrue();
    assertThat(proxy.requests()).map(HttpRequest::method).containsExactly("PUT");
    assertThat(store.read("k").orElseThrow().body()).isEqualTo(OLD);
  }

  @Test
  void aPutThatIsLostOnItsWayIsUnknownToo() {
    proxy.onNext("PUT", new Fault.DropRequest());

    assertThat(unknown(store.create("k", OLD)).isRetryable()).isTrue();
    assertThat(bucket.objects()).isEmpty();
  }

  @Test
  void aPutThatTimesOutIsUnknown() {
    proxy.onNext("PUT", new Fault.StallReply());

    try (S3Store impatient = storeIn(bucket, "&timeout=500ms").build()) {
      assertThat(unknown(impatient.create("k", OLD))).hasMessageContaining("timeout=500ms");
    }
    assertThat(Thread.interrupted()).as("the SDK's interrupt is left behind").isFalse();
  }

  @Test
  void aTruncatedReplyIsNeverAShorterObjectOrListing() {
    applied(store.create("k", OLD));
    for (int i = 0; i < 3; i++) {
      proxy.onNext("GET", new Fault.TruncateReply());
    }

    failure(UNAVAILABLE, () -> store.read("k"));
    failure(UNAVAILABLE, () -> store.readRange("k", 0, 2));
    failure(UNAVAILABLE, () -> store.list("", null));
    assertThat(store.read("k").orElseThrow().body()).isEqualTo(OLD);
  }

  @Test
  void aTruncatedNotFoundIsWorthAnotherTry() {
    proxy.onNext("GET", new Fault.TruncateReply());

    failure(UNAVAILABLE, () -> store.read("k"));
  }

  @ParameterizedTest
  @CsvSource({
    "409, ConditionalRequestConflict, UNAVAILABLE",
    "409, '', UNAVAILABLE",
    "400, RequestTimeout, UNAVAILABLE",
    "403, RequestTimeTooSkewed, UNAVAILABLE",
    "429, '', THROTTLED",
    "500, InternalError, UNAVAILABLE",
    "502, '', UNAVAILABLE",
    "503, SlowDown, THROTTLED"
  })
  void aPassingErrorLeavesAWriteNeitherWonNorLost(int status, String code, Kind kind) {
    proxy.onNext("PUT", error(status, code));

    assertThat(unknown(store.create("k", OLD)).kind()).isEqualTo(kind);
    assertThat(proxy.requests()).hasSize(1);
    applied(store.create("k", OLD));
  }

  @ParameterizedTest
  @CsvSource({
    "301, PermanentRedirect, REJECTED",
    "400, ExpiredToken, FORBIDDEN",
    "403, AccessDenied, FORBIDDEN",
    "403, '', FORBIDDEN",
    "404, NoSuchBucket, NO_BUCKET",
    "404, '', REJECTED",
    "409, ObjectLockedByBucketPolicy, REJECTED",
    "501, NotImplemented, REJECTED"
  })
  void aLastingErrorIsNeitherAbsenceNorARefusal(int status, String code, Kind kind) {
    proxy.onNext("GET", error(status, code));
    proxy.onNext("PUT", error(status, code));

    assertThat(failure(kind, () -> store.read("k")))
        .startsWith("cannot read s3://" + bucket.name() + "/prod/k: ")
        .contains(proxy.endpoint().toString());
    assertThat(failure(kind, () -> store.replace("k", new Version("\"1\""), NEW)))
        .startsWith("cannot replace s3://" + bucket.name() + "/prod/k: ");
  }

  @Test
  void replacingAKeyThatS3DoesNotHaveIsRefused() {
    proxy.onNext("PUT", error(404, "NoSuchKey"));

    assertThat(store.replace("k", new Version("\"1\""), NEW)).isEqualTo(new WriteResult.Refused());
  }

  @Test
  void aKeyThatFailsInsideASuccessfulBatchIsReported() {
    proxy.onNext(
        "POST",
        new Fault.Answer(
            200,
            """
            <DeleteResult>
              <Error><Key>prod/a</Key><Code>NoSuchKey</Code></Error>
              <Error><Key>prod/b</Key><Code>AccessDenied</Code></Error>
            </DeleteResult>
            """));

    assertThat(failure(FORBIDDEN, () -> store.delete(List.of("a", "b"))))
        .contains("/prod/b: ", "AccessDenied");
  }

  @Test
  void aWebPageIsNeitherAnObjectNorAnEmptyListingNorAWrite() {
    for (String method : List.of("GET", "GET", "PUT")) {
      proxy.onNext(method, new Fault.Answer(200, "<html>Welcome</html>"));
    }

    assertThat(failure(REJECTED, () -> store.read("k"))).endsWith("has no ETag");
    assertThat(failure(REJECTED, () -> store.list("", null))).endsWith("is not a listing");
    assertThat(unknown(store.create("k", OLD))).hasMessageEndingWith("has no ETag");
  }

  @Test
  void aRangeIsCutOutIfTheServerSendsEverything() {
    proxy.onNext("GET", new Fault.Answer(200, "abcdef"));

    assertThat(store.readRange("k", 4, 9)).contains("ef".getBytes(UTF_8));
  }

  @Test
  void anInterruptedCallFailsAndKeepsTheInterrupt() {
    Thread.currentThread().interrupt();
    try {
      assertThat(failure(UNAVAILABLE, () -> store.read("k"))).endsWith("interrupted");
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }
}
