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

/** Makes the SDK client of a store that was lent none. What is null was not set. */
record ClientSettings(
    @Nullable String account,
    @Nullable URI endpoint,
    @Nullable Credentials credentials,
    @Nullable Path caFile,
    @Nullable URI proxy) {

  /** The SDK's default is its newest, which reaches some regions and emulators months later. */
  private static final BlobServiceVersion API = BlobServiceVersion.V2024_11_04;

  boolean isEmpty() {
    return Stream.of(account, endpoint, credentials, caFile, proxy).allMatch(Objects::isNull);
  }

  BlobServiceClient newClient(Map<String, String> environment, Duration timeout) {
    Transport http = transport(timeout);
    Credentials signer = credentials != null ? credentials : Credentials.from(environment, timeout);
    String address = address(signer.account());
    if (signer instanceof Credentials.Token && !address.startsWith("https:")) {
      throw new IllegalArgumentException(
          "a token is never sent over plain HTTP; use an https 'endpoint', or set "
              + Credentials.VARIABLE);
    }
    BlobServiceClientBuilder client = new BlobServiceClientBuilder();
    signer.applyTo(client);
    return client.endpoint(address).serviceVersion(API).httpClient(http).buildClient();
  }

  private String address(Optional<Credentials.Account> signedFor) {
    if (account != null && signedFor.isPresent() && !account.equals(signedFor.get().name())) {
      throw new IllegalArgumentException(
          "'account' is %s, but the %s is for %s"
              .formatted(
                  account,
                  credentials == null ? Credentials.VARIABLE : "key or connection string",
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
        .map(Credentials.Account::address)
        .or(() -> Optional.ofNullable(account).map(Credentials::addressOf))
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "no storage account is named; add ?account= to the store's URL, or set "
                        + Credentials.VARIABLE));
  }

  private Transport transport(Duration timeout) {
    HttpClient.Builder http = HttpClient.newBuilder();
    if (caFile != null) {
      http.sslContext(PrivateCa.contextOf(PrivateCa.trustOnly(caFile)));
    }
    if (proxy != null) {
      http.proxy(
          ProxySelector.of(InetSocketAddress.createUnresolved(proxy.getHost(), portOf(proxy))));
    }
    return new Transport(http, timeout);
  }

  private static int portOf(URI uri) {
    if (uri.getPort() > 0) {
      return uri.getPort();
    }
    return uri.getScheme().equals("https") ? 443 : 80;
  }
}
