package io.okuri.azure;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.fixtures.contract.ContractSupport.error;
import static io.okuri.fixtures.contract.ContractSupport.failure;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.credential.TokenCredential;
import com.azure.core.http.policy.FixedDelay;
import com.azure.core.http.policy.RetryPolicy;
import com.azure.identity.ChainedTokenCredentialBuilder;
import com.azure.identity.ClientSecretCredentialBuilder;
import com.azure.identity.WorkloadIdentityCredentialBuilder;
import io.okuri.fixtures.azure.AzureContainer;
import io.okuri.fixtures.azure.AzuriteExtension;
import io.okuri.fixtures.contract.NetworkContract;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.FaultProxy;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import io.okuri.support.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(AzuriteExtension.class)
final class AzureNetworkTest extends NetworkContract {
  private final AzureContainer container;
  private final List<HttpTransport> transports = new ArrayList<>();

  AzureNetworkTest(AzureContainer container) {
    super(container);
    this.container = container;
  }

  @AfterEach
  void closeTransports() {
    transports.forEach(HttpTransport::close);
  }

  @Test
  void aChainsSourceWhoseTokenFileIsMissingIsNamed(@TempDir Path directory) {
    TokenCredential workload =
        new WorkloadIdentityCredentialBuilder()
            .authorityHost("https://127.0.0.1:1")
            .disableInstanceDiscovery()
            .tenantId("contoso")
            .clientId("me")
            .tokenFilePath(directory.resolve("gone").toString())
            .httpClient(
                request -> {
                  throw new AssertionError("a request for " + request.getUrl().getHost());
                })
            .build();
    try (ConditionalObjectStore store =
        AzureStore.builder(StoreUrl.parse("azure://jobs?endpoint=https://127.0.0.1:1/account"))
            .credentials(new ChainedTokenCredentialBuilder().addLast(workload).build())
            .build()) {
      assertThat(failure(FORBIDDEN, () -> store.read("k")))
          .contains("cannot be loaded; check the settings of Azure's WorkloadIdentityCredential");
    }
  }

  @Test
  void aContainerInTheEndpointIsNamed() throws IOException {
    try (FaultProxy server = FaultProxy.always(error(400, "InvalidUri"));
        ConditionalObjectStore store =
            open(StoreUrl.parse("azure://jobs?endpoint=" + server.endpoint() + "/jobs"))) {
      assertThat(failure(REJECTED, () -> store.list("", null)))
          .contains("take the container 'jobs' off endpoint");
    }
  }

  @Override
  protected ConditionalObjectStore open(StoreUrl url) {
    return AzureStore.builder(url).connectionString(container.connectionString()).build();
  }

  @Override
  protected ConditionalObjectStore open(StoreUrl url, TokenService tokens) {
    HttpTransport http =
        HttpTransport.over(
            Route.to(tokens.endpoint(), null),
            tokens.certificate().caFile(),
            Duration.ofMinutes(1));
    transports.add(http);
    return AzureStore.builder(url)
        .credentials(
            new ClientSecretCredentialBuilder()
                .authorityHost(tokens.endpoint().toString())
                .disableInstanceDiscovery()
                .tenantId("contoso")
                // MSAL remembers for the whole JVM which clients have been throttled.
                .clientId(UUID.randomUUID().toString())
                .clientSecret("hunter2")
                .retryPolicy(new RetryPolicy(new FixedDelay(0, Duration.ZERO)))
                .httpClient(
                    request -> {
                      if (!request.getUrl().getHost().equals("127.0.0.1")) {
                        throw new AssertionError("a request for " + request.getUrl().getHost());
                      }
                      return http.send(request);
                    })
                .build())
        .build();
  }

  @Override
  protected Refusal refusal() {
    String body =
        "{\"error\": \"invalid_client\", \"error_description\": \"AADSTS700213: hunter2\"}";
    return new Refusal(new Fault.Answer(401, body), "401 AADSTS700213");
  }
}
