package io.okuri.gcs;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.gcs.TestStores.NEW;
import static io.okuri.gcs.TestStores.OLD;
import static io.okuri.gcs.TestStores.applied;
import static io.okuri.gcs.TestStores.clientOf;
import static io.okuri.gcs.TestStores.error;
import static io.okuri.gcs.TestStores.failure;
import static io.okuri.gcs.TestStores.unknown;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.api.client.http.HttpTransport;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.cloud.http.HttpTransportOptions;
import com.google.cloud.storage.Storage;
import io.okuri.fixtures.net.Fault;
import io.okuri.spi.ReadResult;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import io.okuri.support.Route;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A store on an application's own client. */
@Isolated("its deadlines are short")
final class GcsLendingTest extends ProxiedStoreTest {
  @Test
  void aLentClientAndItsTransportAreStillOpenAfterClose() throws Exception {
    HttpTransport transport =
        new ClientSettings(null, null, null, null).newTransport(Route.to(bucket.endpoint(), null));
    HttpTransportOptions closeable =
        HttpTransportOptions.newBuilder().setHttpTransportFactory(() -> transport).build();
    Storage client = clientOf(bucket).setTransportOptions(closeable).build().getService();

    try (GcsStore borrower = borrowing(client).build()) {
      applied(borrower.create("k", OLD));
    }

    assertThat(client.readAllBytes(bucket.name(), "k")).isEqualTo(OLD);
    transport.shutdown();
  }

  @Test
  void theSdksDefaultClientServesEveryOperation() {
    try (GcsStore borrower = borrowing(defaultClient()).build()) {
      Version version = applied(borrower.create("k", OLD));

      assertThat(borrower.create("k", NEW)).isEqualTo(new WriteResult.Refused());
      assertThat(borrower.readIfChanged("k", version)).isEqualTo(new ReadResult.Unchanged());
      assertThat(borrower.readRange("k", 1, 9)).contains("ld".getBytes(UTF_8));
      assertThat(borrower.list("", null).keys()).containsExactly("k");
      borrower.delete(List.of("k"));
      assertThat(borrower.read("k")).isEmpty();
    }
  }

  @Test
  void aLentClientsRetriesDoNotApply() {
    proxy.onNext("POST", new Fault.DropReply());
    proxy.onNext("POST", error(503, "backendError"));

    try (GcsStore borrower = borrowing(defaultClient()).build()) {
      assertThat(unknown(borrower.create("a", OLD)).kind()).isEqualTo(UNAVAILABLE);
      assertThat(unknown(borrower.create("b", OLD)).kind()).isEqualTo(UNAVAILABLE);
    }
    assertThat(proxy.requests()).hasSize(2);
  }

  @Test
  void aLentClientTakesNoShorterBodyForTheWhole() {
    applied(store.create("k", OLD));
    proxy.onNext("GET", new Fault.TruncateReply());

    try (GcsStore borrower = borrowing(defaultClient()).build()) {
      failure(UNAVAILABLE, () -> borrower.read("prod/k"));
    }
  }

  @Test
  void theDeadlineBindsALentClient() {
    applied(store.create("k", OLD));
    proxy.onNext("GET", new Fault.StallReply());

    try (GcsStore borrower = borrowing(defaultClient()).timeout(Duration.ofMillis(300)).build()) {
      assertThat(failure(UNAVAILABLE, () -> borrower.read("prod/k"))).contains("timeout=300ms");
    }
  }

  @Test
  void aLentClientsCredentialsAreUsed() {
    bucket.state().requireToken("lent");
    GoogleCredentials token = GoogleCredentials.create(new AccessToken("lent", null));
    Storage client = clientOf(bucket).setCredentials(token).build().getService();

    try (GcsStore borrower = borrowing(client).build();
        GcsStore anonymous = borrowing(defaultClient()).build()) {
      applied(borrower.create("k", OLD));
      failure(FORBIDDEN, () -> anonymous.create("k", OLD));
    }
  }

  @Test
  void aSettingThatBelongsOnTheClientIsRefused() {
    GcsStoreBuilder both = borrowing(defaultClient()).endpoint(bucket.endpoint());

    assertThatIllegalArgumentException().isThrownBy(both::build).withMessageContaining("lent");
  }

  private Storage defaultClient() {
    return clientOf(bucket).build().getService();
  }

  private GcsStoreBuilder borrowing(Storage client) {
    return GcsStore.builder(bucket.name()).client(client);
  }
}
