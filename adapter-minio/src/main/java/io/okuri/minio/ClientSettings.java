package io.okuri.minio;

import static io.okuri.support.Checks.check;
import static java.util.Objects.requireNonNullElse;

import io.minio.Http;
import io.minio.MinioAsyncClient;
import io.minio.credentials.Provider;
import io.okuri.support.PrivateCa;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.X509TrustManager;
import okhttp3.ConnectionPool;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import org.jspecify.annotations.Nullable;

/** Builds the SDK client when the caller supplies none. A null setting was not set. */
record ClientSettings(
    @Nullable URI endpoint,
    @Nullable String region,
    @Nullable Provider credentials,
    @Nullable Path caFile,
    @Nullable URI proxy) {

  /** Room for several nodes to share a store. Connections are opened only as they are needed. */
  private static final int MAX_IDLE_CONNECTIONS = 128;

  /** Less than the 30 seconds after which MinIO closes an idle connection. */
  private static final int IDLE_SECONDS = 20;

  boolean isEmpty() {
    return Stream.of(endpoint, region, credentials, caFile, proxy).allMatch(Objects::isNull);
  }

  MinioAsyncClient newClient() {
    if (endpoint == null) {
      throw new IllegalArgumentException(
          "a minio: store needs an 'endpoint'; add ?endpoint=https://host:9000 to its URL");
    }
    return MinioAsyncClient.builder()
        .endpoint(endpoint.toString())
        // With no region the SDK asks the server, which takes a permission of its own.
        .region(requireNonNullElse(region, Http.US_EAST_1))
        .credentialsProvider(
            requireNonNullElse(credentials, new EnvironmentCredentials(System.getenv())))
        .httpClient(httpClient())
        .build();
  }

  private OkHttpClient httpClient() {
    OkHttpClient.Builder http =
        new OkHttpClient.Builder()
            .protocols(List.of(Protocol.HTTP_1_1))
            .connectionPool(
                new ConnectionPool(MAX_IDLE_CONNECTIONS, IDLE_SECONDS, TimeUnit.SECONDS));
    if (caFile != null) {
      X509TrustManager trust = PrivateCa.trustOnly(caFile);
      http.sslSocketFactory(PrivateCa.contextOf(trust).getSocketFactory(), trust);
    }
    if (proxy != null) {
      check(proxy.getScheme().equals("http"), "'proxy' must be http://, as OkHttp has no other");
      int port = proxy.getPort() > 0 ? proxy.getPort() : 80;
      http.proxy(
          new Proxy(Proxy.Type.HTTP, InetSocketAddress.createUnresolved(proxy.getHost(), port)));
    }
    return http.build();
  }
}
