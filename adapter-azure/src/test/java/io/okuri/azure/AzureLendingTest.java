package io.okuri.azure;

import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.azure.TestStores.OLD;
import static io.okuri.azure.TestStores.applied;
import static io.okuri.azure.TestStores.clientOf;
import static io.okuri.azure.TestStores.failure;
import static io.okuri.azure.TestStores.failuresOfEveryOperation;
import static io.okuri.azure.TestStores.storeIn;
import static io.okuri.azure.TestStores.unknown;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpPipelineCallContext;
import com.azure.core.http.HttpPipelineNextPolicy;
import com.azure.core.http.HttpPipelinePosition;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.policy.AddHeadersPolicy;
import com.azure.core.http.policy.FixedDelayOptions;
import com.azure.core.http.policy.HttpPipelinePolicy;
import com.azure.core.http.policy.RetryOptions;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import io.okuri.fixtures.azure.AzureContainer;
import io.okuri.fixtures.azure.AzuriteExtension;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.FaultProxy;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Isolated;
import reactor.core.publisher.Mono;

/** A store on an application's own client. */
@ExtendWith(AzuriteExtension.class)
@Isolated("its deadlines are short")
final class AzureLendingTest {
  private final FaultProxy proxy;
  private final AzureContainer container;
  private final BlobServiceClientBuilder application;

  AzureLendingTest(AzureContainer direct) throws IOException {
    proxy = FaultProxy.to(direct.endpoint());
    container = direct.behind(proxy);
    application =
        clientOf(container)
            .retryOptions(new RetryOptions(new FixedDelayOptions(3, Duration.ofMillis(1))));
  }

  @AfterEach
  void close() throws IOException {
    proxy.close();
  }

  @Test
  void theStoreSkipsALentClientsRetriesAndLeavesThemToItsOwner() {
    BlobServiceClient client = application.buildClient();
    proxy.onNext("PUT", new Fault.DropReply());

    try (AzureStore store = borrowing(client).build()) {
      unknown(store.create("k", OLD));
    }
    assertThat(proxy.requests()).hasSize(1);

    proxy.onNext("DELETE", new Fault.DropRequest());
    client.getBlobContainerClient(container.name()).getBlobClient("k").delete();
    assertThat(proxy.pendingFaults()).isEmpty();
  }

  @Test
  void aLentClientsPoliciesAndEncryptionScopeApply() {
    HttpHeaders team = new HttpHeaders().set(HttpHeaderName.fromString("x-team"), "billing");
    application.addPolicy(new AddHeadersPolicy(team)).encryptionScope("vault");

    try (AzureStore store = borrowing(application.buildClient()).build()) {
      applied(store.create("k", OLD));
    }

    assertThat(proxy.requests().get(0).headers())
        .containsEntry("x-team", "billing")
        .containsEntry("x-ms-encryption-scope", "vault");
  }

  @Test
  void aRangeIsCutOutIfTheServerSendsEverything() {
    application.addPolicy(
        new HttpPipelinePolicy() {
          @Override
          public Mono<HttpResponse> process(
              HttpPipelineCallContext call, HttpPipelineNextPolicy next) {
            call.getHttpRequest().getHeaders().remove(HttpHeaderName.fromString("x-ms-range"));
            return next.process();
          }

          @Override
          public HttpPipelinePosition getPipelinePosition() {
            return HttpPipelinePosition.PER_CALL; // ahead of the signature
          }
        });

    try (AzureStore store = borrowing(application.buildClient()).build()) {
      applied(store.create("k", new byte[] {0, 1, 2, 3}));

      assertThat(store.readRange("k", 1, 2)).contains(new byte[] {1, 2});
      assertThat(store.readRange("k", 3, 9)).contains(new byte[] {3});
      assertThat(store.readRange("k", 9, 9)).contains(new byte[0]);
    }
    assertThat(proxy.requests()).noneMatch(request -> request.headers().containsKey("x-ms-range"));
  }

  @Test
  void theDeadlineBindsALentClientEvenInTheMiddleOfABody() {
    BlobServiceClient client = application.buildClient();
    try (AzureStore patient = borrowing(client).build();
        AzureStore impatient = borrowing(client).timeout(Duration.ofMillis(500)).build()) {
      applied(patient.create("k", OLD));
      proxy.onNext("GET", new Fault.StallReply());

      assertThat(failure(UNAVAILABLE, () -> impatient.read("k")))
          .hasMessageContaining("timeout=500ms");
    }
  }

  @Test
  void aClosedStoreSendsNothing() {
    AzureStore store = storeIn(container).build();
    store.close();

    assertThat(failuresOfEveryOperation(REJECTED, store))
        .allSatisfy(e -> assertThat(e).hasMessageEndingWith("the store is closed"));
    assertThat(proxy.requests()).isEmpty();
  }

  @Test
  void aSettingThatALentClientWouldIgnoreIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> borrowing(application.buildClient()).account("contoso").build())
        .withMessageContaining("lent client");
  }

  private AzureStoreBuilder borrowing(BlobServiceClient client) {
    return AzureStore.builder(container.name()).client(client);
  }
}
