package io.okuri.azure;

import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.azure.TestStores.NEW;
import static io.okuri.azure.TestStores.OLD;
import static io.okuri.azure.TestStores.STRANGE;
import static io.okuri.azure.TestStores.applied;
import static io.okuri.azure.TestStores.error;
import static io.okuri.azure.TestStores.failure;
import static io.okuri.azure.TestStores.storeIn;
import static io.okuri.azure.TestStores.unknown;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueuedMessage;
import io.okuri.SendResult;
import io.okuri.StoreException.Kind;
import io.okuri.fixtures.azure.AzureContainer;
import io.okuri.fixtures.azure.AzuriteExtension;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.FaultProxy;
import io.okuri.fixtures.net.HttpRequest;
import io.okuri.spi.WriteResult;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes over the wire, and what comes of a reply that is lost, cut short or an error. */
@ExtendWith(AzuriteExtension.class)
final class AzureFaultsTest {
  private final FaultProxy proxy;
  private final AzureContainer container;
  private final AzureStore store;

  AzureFaultsTest(AzureContainer direct) throws IOException {
    proxy = FaultProxy.to(direct.endpoint());
    container = direct.behind(proxy);
    store = storeIn(container).build();
  }

  @AfterEach
  void close() throws IOException {
    store.close();
    proxy.close();
  }

  @Test
  void eachOperationIsOneRequest() {
    applied(store.replace("k", applied(store.create("k", OLD)), NEW));
    assertThat(store.read("k")).isPresent();
    assertThat(store.readRange("k", 1, 1)).isPresent();
    assertThat(store.list("", null).next()).isEmpty();
    store.delete(List.of());
    store.delete(List.of("k"));

    assertThat(proxy.requests())
        .map(HttpRequest::method)
        .containsExactly("PUT", "PUT", "GET", "GET", "GET", "DELETE");
  }

  /** The first size rides in the manifest. The second is a segment, and then a commit. */
  @ParameterizedTest
  @ValueSource(ints = {10, 300_000})
  void aSendWhoseRepliesAreLostIsStoredOnce(int size) {
    SendResult sent;
    try (Okuri sender = Okuri.open(store, OkuriOptions.defaults())) {
      MessageQueue queue = sender.openOrCreate("jobs");
      proxy.onNext(put -> put.headers().containsKey("if-match"), new Fault.DropReply());
      if (size > 10) {
        proxy.onNext("PUT", new Fault.DropReply());
      }
      sent = queue.send(Message.of(new byte[size]));
    }

    assertThat(proxy.pendingFaults()).isEmpty();
    try (Okuri reader = Okuri.open(store, OkuriOptions.defaults())) {
      assertThat(reader.queue("jobs").peek()).map(QueuedMessage::id).containsExactly(sent.id());
    }
  }

  @Test
  void aPutThatLandsAndLosesItsReplyIsUnknownAndIsNotRepeated() {
    proxy.onNext("PUT", new Fault.DropReply());

    assertThat(unknown(store.create("k", OLD)).kind()).isEqualTo(UNAVAILABLE);
    assertThat(proxy.requests()).hasSize(1);
    assertThat(store.read("k").orElseThrow().body()).isEqualTo(OLD);
  }

  @Test
  void aPutThatIsLostOnItsWayIsUnknownToo() {
    proxy.onNext("PUT", new Fault.DropRequest());

    assertThat(unknown(store.create("k", OLD)).kind()).isEqualTo(UNAVAILABLE);
    assertThat(store.read("k")).isEmpty();
  }

  @Test
  void everyRequestEndsAtItsDeadline() {
    applied(store.create("k", OLD));
    for (String method : List.of("PUT", "GET", "GET", "DELETE")) {
      proxy.onNext(method, new Fault.StallReply());
    }

    try (AzureStore impatient = storeIn(container, "&timeout=500ms").build()) {
      assertThat(
              List.of(
                  unknown(impatient.create("j", OLD)),
                  failure(UNAVAILABLE, () -> impatient.read("k")),
                  failure(UNAVAILABLE, () -> impatient.list("", null)),
                  failure(UNAVAILABLE, () -> impatient.delete(List.of("k")))))
          .allSatisfy(e -> assertThat(e).hasMessageEndingWith("in time (timeout=500ms)"));
    }
  }

  @Test
  void aTruncatedReplyIsNeverAShorterObjectOrListing() {
    applied(store.create("k", OLD));
    List<Runnable> reads =
        List.of(
            () -> store.read("k"), () -> store.readRange("k", 0, 2), () -> store.list("", null));

    for (Runnable read : reads) {
      proxy.onNext("GET", new Fault.TruncateReply());
      failure(UNAVAILABLE, read::run);
    }
  }

  @ParameterizedTest
  @CsvSource({"409, BlobAlreadyExists", "412, ConditionNotMet", "412, ''"})
  void aCreateIsRefusedInEitherOfAzuresWays(int status, String code) {
    proxy.onNext("PUT", error(status, code));

    assertThat(store.create("k", OLD)).isEqualTo(new WriteResult.Refused());
  }

  @Test
  void aBlobThatIsNotFoundRefusesAReplaceButNotACreate() {
    proxy.onNext("PUT", error(404, "BlobNotFound"));
    proxy.onNext("PUT", error(404, "BlobNotFound"));

    assertThat(store.replace("k", STRANGE, NEW)).isEqualTo(new WriteResult.Refused());
    failure(REJECTED, () -> store.create("k", OLD));
  }

  @ParameterizedTest
  @CsvSource({
    "408, '', UNAVAILABLE",
    "409, '', UNAVAILABLE",
    "429, '', THROTTLED",
    "500, InternalError, UNAVAILABLE",
    "500, OperationTimedOut, UNAVAILABLE",
    "502, '', UNAVAILABLE",
    "503, '', UNAVAILABLE",
    "503, ServerBusy, THROTTLED"
  })
  void aPassingErrorLeavesAWriteNeitherWonNorLost(int status, String code, Kind kind) {
    proxy.onNext("PUT", error(status, code));
    proxy.onNext("GET", error(status, code));

    assertThat(unknown(store.create("k", OLD)).kind()).isEqualTo(kind);
    failure(kind, () -> store.read("k"));
    assertThat(proxy.requests()).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({
    "307, '', REJECTED",
    "400, InvalidAuthenticationInfo, FORBIDDEN",
    "400, InvalidHeaderValue, REJECTED",
    "401, NoAuthenticationInformation, FORBIDDEN",
    "403, AuthenticationFailed, FORBIDDEN",
    "403, AuthorizationPermissionMismatch, FORBIDDEN",
    "403, '', FORBIDDEN",
    "404, ContainerNotFound, NO_BUCKET",
    "404, ResourceNotFound, REJECTED",
    "404, '', REJECTED",
    "409, BlobArchived, REJECTED",
    "409, BlobImmutableDueToPolicy, REJECTED",
    "409, ContainerBeingDeleted, NO_BUCKET",
    "412, LeaseIdMissing, REJECTED",
    "501, '', REJECTED"
  })
  void aLastingErrorIsNeitherAbsenceNorARefusal(int status, String code, Kind kind) {
    for (String method : List.of("GET", "PUT", "DELETE")) {
      proxy.onNext(method, error(status, code));
    }
    String blob = " azure://" + container.name() + "/prod/k: ";

    assertThat(failure(kind, () -> store.read("k")))
        .hasMessageStartingWith("cannot read" + blob)
        .hasMessageContaining(container.endpoint().toString());
    assertThat(failure(kind, () -> store.replace("k", STRANGE, NEW)))
        .hasMessageStartingWith("cannot replace" + blob);
    assertThat(failure(kind, () -> store.delete(List.of("k"))))
        .hasMessageStartingWith("cannot delete" + blob);
  }

  @Test
  void anErrorPageIsNotRepeatedSinceItMayQuoteASignature() {
    proxy.onNext("GET", new Fault.Answer(502, "<html>Cannot fetch /k?sig=hunter2</html>"));

    assertThat(failure(UNAVAILABLE, () -> store.read("k")))
        .hasMessageEndingWith("answered 502")
        .hasNoCause();
  }

  @Test
  void aWebPageIsNeitherAnObjectNorAnEmptyListingNorAWrite() {
    for (String method : List.of("GET", "GET", "GET", "PUT")) {
      proxy.onNext(method, new Fault.Answer(200, "<html>Welcome</html>"));
    }

    assertThat(failure(REJECTED, () -> store.read("k"))).hasMessageEndingWith("has no ETag");
    failure(REJECTED, () -> store.readRange("k", 0, 1));
    failure(REJECTED, () -> store.list("", null));
    assertThat(unknown(store.create("k", OLD))).hasMessageEndingWith("answered 200");
  }

  @Test
  void anInterruptedCallFailsAndKeepsTheInterrupt() {
    proxy.onNext("GET", new Fault.StallReply());
    Thread.currentThread().interrupt();
    try {
      assertThat(failure(UNAVAILABLE, () -> store.read("k"))).hasMessageEndingWith("interrupted");
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }
}
