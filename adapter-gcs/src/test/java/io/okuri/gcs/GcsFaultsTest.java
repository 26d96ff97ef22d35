package io.okuri.gcs;

import static io.okuri.StoreException.Kind.NO_BUCKET;
import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.THROTTLED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.gcs.TestStores.NEW;
import static io.okuri.gcs.TestStores.OLD;
import static io.okuri.gcs.TestStores.applied;
import static io.okuri.gcs.TestStores.error;
import static io.okuri.gcs.TestStores.errorJson;
import static io.okuri.gcs.TestStores.failure;
import static io.okuri.gcs.TestStores.storeIn;
import static io.okuri.gcs.TestStores.unknown;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.StoreException.Kind;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.Loopback;
import io.okuri.spi.ReadResult;
import io.okuri.spi.Version;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What comes of a reply that is lost, cut short or an error. An upload is a POST. */
final class GcsFaultsTest extends ProxiedStoreTest {
  @Test
  void aWriteThatLandsAndLosesItsReplyIsUnknownAndIsNotRepeated() {
    proxy.onNext("POST", new Fault.DropReply());

    assertThat(unknown(store.create("k", OLD)).kind()).isEqualTo(UNAVAILABLE);
    assertThat(proxy.requests()).hasSize(1);
    assertThat(bucket.objects()).containsOnlyKeys("prod/k");
  }

  @Test
  void aWriteThatIsLostOnItsWayIsUnknownToo() {
    proxy.onNext("POST", new Fault.DropRequest());

    assertThat(unknown(store.create("k", OLD)).kind()).isEqualTo(UNAVAILABLE);
    assertThat(bucket.objects()).isEmpty();
  }

  @Test
  void aReplyThatIsCutShortIsNeverAnAnswer() {
    proxy.onNext("POST", new Fault.TruncateReply());
    assertThat(unknown(store.create("k", OLD)).kind()).isEqualTo(UNAVAILABLE);

    List<Runnable> reads =
        List.of(
            () -> store.read("k"),
            () -> store.read("absent"),
            () -> store.readRange("k", 1, 2),
            () -> store.list("", null),
            store::describe);
    for (Runnable read : reads) {
      proxy.onNext("GET", new Fault.TruncateReply());
      failure(UNAVAILABLE, read::run);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "403, rateLimitExceeded, THROTTLED",
    "408, uploadBrokenConnection, UNAVAILABLE",
    "409, conflict, UNAVAILABLE",
    "410, '', UNAVAILABLE",
    "429, rateLimitExceeded, THROTTLED",
    "429, '', THROTTLED",
    "499, '', UNAVAILABLE",
    "500, internalError, UNAVAILABLE",
    "502, '', UNAVAILABLE",
    "503, backendError, UNAVAILABLE",
    "504, '', UNAVAILABLE"
  })
  void afterAPassingErrorAWriteIsInDoubtAndNothingIsSentTwice(
      int status, String reason, Kind kind) {
    proxy.onNext("POST", error(status, reason));
    proxy.onNext("POST", error(status, reason));
    proxy.onNext("GET", error(status, reason));

    assertThat(unknown(store.create("k", OLD)).kind()).isEqualTo(kind);
    failure(kind, () -> store.delete(List.of("a", "b")));
    failure(kind, () -> store.read("k"));
    assertThat(proxy.requests()).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({
    "307, temporaryRedirect, REJECTED, 307 temporaryRedirect (A B)",
    "400, userProjectMissing, REJECTED, project=",
    "401, authError, FORBIDDEN, does not accept the credentials",
    "403, forbidden, FORBIDDEN, storage.objects.get",
    "403, '', FORBIDDEN, answered 403",
    "403, retentionPolicyNotMet, REJECTED, retentionPolicyNotMet",
    "403, objectUnderActiveHold, REJECTED, objectUnderActiveHold",
    "404, notFound, NO_BUCKET, create it first",
    "404, '', REJECTED, answered 404",
    "412, orgPolicyConstraintFailed, REJECTED, orgPolicyConstraintFailed",
    "501, notImplemented, REJECTED, notImplemented"
  })
  void aLastingErrorIsThrownAndExplained(int status, String reason, Kind kind, String words) {
    for (String method : List.of("POST", "GET", "GET")) {
      proxy.onNext(method, error(status, reason));
    }
    String object = "gs://" + bucket.name() + "/prod/k: ";

    assertThat(failure(kind, () -> store.replace("k", new Version("1"), NEW)))
        .startsWith("cannot replace " + object)
        .contains(words, proxy.endpoint().toString());
    assertThat(failure(kind, () -> store.read("k"))).startsWith("cannot read " + object);
  }

  @Test
  void aSecondWriteTooSoonIsThrottledAndChangesNothing() {
    bucket.state().writeInterval(Duration.ofHours(1));
    Version version = applied(store.create("k", OLD));

    assertThat(unknown(store.replace("k", version, NEW)).kind()).isEqualTo(THROTTLED);
    assertThat(store.readIfChanged("k", version)).isEqualTo(new ReadResult.Unchanged());
  }

  @Test
  void aDeleteThatIsThrottledTwiceIsReported() {
    try (GcsStore other = storeIn(direct).build()) {
      applied(other.create("hot", OLD));
    }
    bucket.state().writeInterval(Duration.ofHours(1));

    assertThat(failure(THROTTLED, () -> store.delete(List.of("absent", "hot"))))
        .contains("/prod/hot: ");
    assertThat(bucket.state().throttled()).isEqualTo(2);
  }

  @Test
  void aBodyThatWasDamagedOnItsWayIsWorthSendingAgain() {
    proxy.onNext(
        "POST", new Fault.Answer(400, errorJson(400, "invalid", "Provided CRC32C is off")));

    assertThat(unknown(store.create("k", OLD)).isRetryable()).isTrue();
  }

  @Test
  void aMissingBucketIsNeverAMissingKey() {
    try (GcsStore lost = GcsStore.builder("no-such-bucket").endpoint(bucket.endpoint()).build()) {
      failure(NO_BUCKET, () -> lost.read("k"));
      failure(NO_BUCKET, () -> lost.readIfChanged("k", new Version("1")));
      failure(NO_BUCKET, () -> lost.readRange("k", 0, 1));
      failure(NO_BUCKET, () -> lost.create("k", OLD));
      failure(NO_BUCKET, () -> lost.delete(List.of("k")));
      failure(NO_BUCKET, () -> lost.list("", null));
      failure(NO_BUCKET, lost::describe);

      proxy.onNext("GET", new Fault.Answer(404, "No such object: no-such-bucket/k"));
      failure(NO_BUCKET, () -> lost.read("k"));
    }
  }

  @Test
  void a404InOtherWordsIsAbsenceOnlyIfAListingAgrees() {
    applied(store.create("key", OLD));

    proxy.onNext("GET", new Fault.Answer(404, "Not Found"));
    assertThat(store.read("k")).isEmpty();

    proxy.onNext("GET", new Fault.Answer(404, "Not Found"));
    failure(UNAVAILABLE, () -> store.read("key"));
  }

  @Test
  void aWebPageIsNoAnswerToAnything() {
    for (String method : List.of("GET", "GET", "GET", "POST", "POST")) {
      proxy.onNext(method, new Fault.Answer(200, "<html>Welcome</html>"));
    }

    assertThat(failure(REJECTED, () -> store.read("k"))).endsWith("has no generation");
    assertThat(failure(REJECTED, () -> store.list("", null))).endsWith("not a storage#objects");
    assertThat(failure(REJECTED, store::describe)).endsWith("not a storage#bucket");
    assertThat(unknown(store.create("k", OLD))).hasMessageEndingWith("not a storage#object");
    assertThat(failure(UNAVAILABLE, () -> store.delete(List.of("k")))).contains("cannot delete");
  }

  @Test
  void aWriteToAServerThatIsDownCannotHaveLanded() throws IOException {
    try (GcsStore down = storeIn(bucket).endpoint(Loopback.unusedEndpoint()).build()) {
      assertThat(failure(UNAVAILABLE, () -> down.create("k", OLD))).contains("is unreachable");
      failure(UNAVAILABLE, down::describe);
    }
  }

  @Test
  void anInterruptedThreadSendsNothingAndStaysInterrupted() {
    Thread.currentThread().interrupt();
    try {
      assertThat(failure(UNAVAILABLE, () -> store.create("k", OLD))).endsWith("interrupted");
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(proxy.requests()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Request violates constraint constraints/gcp.restrictNonCmekServices",
        "The encryption type is not compliant with the encryption enforcement configuration"
      })
  void aPolicysRefusalIsQuotedAndIsNoLostRace(String text) {
    proxy.onNext("POST", new Fault.Answer(412, errorJson(412, "conditionNotMet", text)));
    assertThat(failure(REJECTED, () -> store.create("k", OLD))).contains(text);
  }

  @Test
  void aRequesterPaysBucketIsToldItsOptionByUploadsAndDownloads() {
    String text = "Bucket is a requester pays bucket but no user project provided.";
    proxy.onNext("POST", new Fault.Answer(400, errorJson(400, "required", text)));
    proxy.onNext("GET", new Fault.Answer(400, text));
    assertThat(failure(REJECTED, () -> store.create("k", OLD))).endsWith("project=");
    assertThat(failure(REJECTED, () -> store.read("k"))).endsWith("project=");
  }
}
