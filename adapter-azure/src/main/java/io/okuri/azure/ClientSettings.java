package io.okuri.azure;

import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.blob.BlobServiceVersion;
import io.okuri.support.PrivateCa;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the SDK client when the caller supplies none. A null setting was not set. */
record ClientSettings(
    @Nullable String account,
    @Nullable URI endpoint,
    @Nullable AzureCredentials credentials,
    @Nullable Path caFile,
    @Nullable URI proxy) {

  /** The SDK's default is its newest, which reaches some regions and emulators months later. */
  private static final BlobServiceVersion API = BlobServiceVersion.V2024_11_04;

  boolean isEmpty() {
    return Stream.of(account, endpoint, credentials, caFile, proxy).allMatch(Objects::isNull);
  }

  BlobServiceClient newClient(Map<String, String> environment, Duration timeout) {
    JdkHttpTransport http = transport(timeout);
    AzureCredentials signer =
        credentials != null ? credentials : AzureCredentials.from(environment, timeout);
    String address = address(signer.account());
    if (signer instanceof AzureCredentials.Token && !address.startsWith("https:")) {
      throw new IllegalArgumentException(
          "a token is never sent over plain HTTP; use an https 'endpoint', or set "
              + AzureCredentials.VARIABLE);
    }
    BlobServiceClientBuilder client = new BlobServiceClientBuilder();
    signer.applyTo(client);
    return client.endpoint(address).serviceVersion(API).httpClient(http).buildClient();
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
                  endpoint.getScheme(), endpoint.getHost(), portOf(endpoint), endpoint.getPath());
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

  private JdkHttpTransport transport(Duration timeout) {
    HttpClient.Builder http = HttpClient.newBuilder();
    if (caFile != null) {
      http.sslContext(PrivateCa.contextOf(PrivateCa.trustOnly(caFile)));
    }
    if (proxy != null) {
      http.proxy(
          ProxySelector.of(InetSocketAddress.createUnresolved(proxy.getHost(), portOf(proxy))));
    }
    return new JdkHttpTransport(http, timeout);
  }

  private static int portOf(URI uri) {
    if (uri.getPort() > 0) {
      return uri.getPort();
    }
    return uri.getScheme().equals("https") ? 443 : 80;
  }
}
