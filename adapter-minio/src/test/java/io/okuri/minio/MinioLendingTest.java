package io.okuri.minio;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.fixtures.contract.ContractSupport.OLD;
import static io.okuri.fixtures.contract.ContractSupport.applied;
import static io.okuri.fixtures.contract.ContractSupport.error;
import static io.okuri.fixtures.contract.ContractSupport.failure;
import static io.okuri.fixtures.contract.ContractSupport.unknown;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.minio.Http;
import io.minio.MinioAsyncClient;
import io.minio.StatObjectArgs;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.FaultProxy;
import io.okuri.fixtures.net.HttpRequest;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import java.io.IOException;
import java.time.Duration;
import okhttp3.OkHttpClient;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Isolated;

/** A store on an application's own client, which has the SDK's retries. */
@ExtendWith(MinioExtension.class)
@Isolated("its deadlines are short")
final class MinioLendingTest {
  private final FaultProxy proxy;
  private final MinioBucket bucket;
  private final MinioAsyncClient client;

  MinioLendingTest(MinioBucket direct) throws IOException {
    proxy = FaultProxy.to(direct.endpoint());
    bucket = direct.behind(proxy);
    client =
        anonymous().credentialsProvider(() -> TestStores.forMinio(direct.credentials())).build();
  }

  @AfterEach
  void close() throws IOException {
    client.close();
    proxy.close();
  }

  @Test
  void aLentClientIsStillOpenAfterCloseAndKeepsItsRetries() {
    MinioStore store = borrowing().build();
    applied(store.create("k", OLD));
    store.close();
    store.close();
    proxy.onNext("HEAD", new Fault.Answer(503, ""));

    StatObjectArgs stat = StatObjectArgs.builder().bucket(bucket.name()).object("k").build();
    assertThat(client.statObject(stat).join().size()).isEqualTo(OLD.length);
    assertThat(proxy.pendingFaults()).isEmpty();
    assertThat(failure(REJECTED, () -> store.create("l", OLD))).endsWith("the store is closed");
  }

  @Test
  void aLentClientDoesNotRepeatTheStoresWrites() {
    proxy.onNext("PUT", error(503, "SlowDown"));

    try (MinioStore store = borrowing().build()) {
      assertThat(unknown(store.create("k", OLD)).isRetryable()).isTrue();
    }
    assertThat(proxy.requests()).map(HttpRequest::method).containsOnlyOnce("PUT");
  }

  @Test
  void theDeadlineBindsALentClient() {
    proxy.onNext("GET", new Fault.StallReply());

    try (MinioStore store = borrowing().timeout(Duration.ofMillis(500)).build()) {
      assertThat(failure(UNAVAILABLE, () -> store.read("k"))).contains("timeout=500ms");
    }
  }

  @Test
  void aLentClientWithoutCredentialsIsForbidden() {
    try (MinioAsyncClient stranger = anonymous().build();
        MinioStore store = borrowing().client(stranger).build()) {
      assertThat(failure(FORBIDDEN, () -> store.create("k", OLD))).contains("no credentials");
    }
  }

  @Test
  void aSettingThatALentClientWouldIgnoreIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> borrowing().endpoint(bucket.endpoint()).build())
        .withMessageContaining("lent client");
  }

  private MinioAsyncClient.Builder anonymous() {
    OkHttpClient retrying =
        new OkHttpClient.Builder().addInterceptor(new Http.StatusRetryInterceptor()).build();
    return MinioAsyncClient.builder()
        .endpoint(bucket.endpoint().toString())
        .httpClient(retrying, true);
  }

  private MinioStoreBuilder borrowing() {
    return MinioStore.builder(bucket.name()).client(client);
  }
}
