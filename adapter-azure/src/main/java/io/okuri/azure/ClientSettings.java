package io.okuri.azure;

import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.blob.BlobServiceVersion;
import io.okuri.support.Checks;
import io.okuri.support.HttpProxy;
import io.okuri.support.Route;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the SDK client when the caller supplies none. A null setting was not set. */
record ClientSettings(
    @Nullable String account,
    @Nullable URI endpoint,
    @Nullable AzureCredentials credentials,
    @Nullable Path caFile,
    @Nullable URI proxy) {

  boolean isEmpty() {
    return Stream.of(account, endpoint, credentials, caFile, proxy).allMatch(Objects::isNull);
  }

  Connection connect(Map<String, String> environment, Duration timeout) {
    Libraries.check();
    List<HttpTransport> transports = new ArrayList<>();
    Supplier<HttpTransport> forTokens =
        () -> {
          HttpTransport transport = HttpTransport.forTokens(timeout);
          transports.add(transport);
          return transport;
        };
    AzureCredentials signer =
        credentials != null ? credentials : AzureCredentials.from(environment, forTokens);
    String address = address(signer.account());
    if (signer instanceof AzureCredentials.Token && !address.startsWith("https:")) {
      throw new IllegalArgumentException(
          "a token is never sent over plain HTTP; use an https 'endpoint', or set "
              + AzureCredentials.VARIABLE);
    }
    Route route = Route.to(Checks.http("BlobEndpoint", URI.create(address)), proxy);
    HttpTransport http = HttpTransport.over(route, caFile, timeout);
    transports.add(http);
    BlobServiceClientBuilder client = new BlobServiceClientBuilder();
    signer.applyTo(client);
    // The SDK's default version is its newest, which reaches some regions and emulators months
    // later.
    client.endpoint(address).serviceVersion(BlobServiceVersion.V2024_11_04).httpClient(http);
    return new Connection(client.buildClient(), route, transports, timeout);
  }

  private String address(Optional<AzureCredentials.Account> signedFor) {
    if (account != null && signedFor.isPresent() && !account.equals(signedFor.get().name())) {
      throw new IllegalArgumentException(
          "'account' is %s, but the %s is for %s"
              .formatted(
                  account,
                  credentials == null ? AzureCredentials.VARIABLE : "key or connection string",
                  signedFor.get().name()));
    }
    if (endpoint != null) {
      // The SDK takes a path for the account's name only after a port, and otherwise drops it.
      boolean keepsPath = endpoint.getPort() > 0 || endpoint.getPath().matches("/?");
      return keepsPath
          ? endpoint.toString()
          : "%s://%s:%d%s"
              .formatted(
                  endpoint.getScheme(),
                  endpoint.getHost(),
                  HttpProxy.portOf(endpoint),
                  endpoint.getPath());
    }
    return signedFor
        .map(AzureCredentials.Account::address)
        .or(() -> Optional.ofNullable(account).map(AzureCredentials::addressOf))
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "no storage account is named; add ?account= to the store's URL, or set "
                        + AzureCredentials.VARIABLE));
  }
}
