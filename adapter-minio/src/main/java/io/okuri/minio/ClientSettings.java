package io.okuri.minio;

import static java.util.Objects.requireNonNullElse;

import io.minio.Http;
import io.minio.MinioAsyncClient;
import io.minio.credentials.Provider;
import io.okuri.support.ConnectionLimits;
import io.okuri.support.HttpProxy;
import io.okuri.support.PrivateCa;
import io.okuri.support.Route;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.X509TrustManager;
import okhttp3.ConnectionPool;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;

/** Builds the SDK client when the caller supplies none. A null setting was not set. */
record ClientSettings(
    @Nullable URI endpoint,
    @Nullable String region,
    @Nullable Provider credentials,
    @Nullable Path caFile,
    @Nullable URI proxy) {

  private static final String PROXY_LOGIN = "Proxy-Authorization";

  boolean isEmpty() {
    return Stream.of(endpoint, region, credentials, caFile, proxy).allMatch(Objects::isNull);
  }

  Connection connect(Duration timeout) {
    if (endpoint == null) {
      throw new IllegalArgumentException(
          "a minio: store needs an 'endpoint'; add ?endpoint=https://host:9000 to its URL");
    }
    Route route = Route.to(endpoint, proxy);
    MinioAsyncClient client =
        MinioAsyncClient.builder()
            .endpoint(endpoint.toString())
            // With no region the SDK asks the server, which takes a permission of its own.
            .region(requireNonNullElse(region, Http.US_EAST_1))
            .credentialsProvider(
                requireNonNullElse(credentials, new EnvironmentCredentials(System.getenv())))
            .httpClient(httpClient(route))
            .build();
    return Connection.owned(client, route, timeout);
  }

  private OkHttpClient httpClient(Route route) {
    OkHttpClient.Builder http =
        new OkHttpClient.Builder()
            .protocols(List.of(Protocol.HTTP_1_1))
            .connectionPool(
                new ConnectionPool(
                    ConnectionLimits.MAX_CONNECTIONS,
                    ConnectionLimits.MAX_IDLE.toSeconds(),
                    TimeUnit.SECONDS));
    if (caFile != null) {
      X509TrustManager trust = PrivateCa.trustOnly(caFile);
      http.sslSocketFactory(PrivateCa.contextOf(trust).getSocketFactory(), trust);
    }
    route
        .proxy()
        .map(found -> found.requirePlain().address())
        .map(address -> InetSocketAddress.createUnresolved(address.getHost(), address.getPort()))
        .ifPresent(address -> http.proxy(new Proxy(Proxy.Type.HTTP, address)));
    route
        .requestLogin()
        .ifPresent(
            login -> http.addInterceptor(chain -> chain.proceed(with(login, chain.request()))));
    route
        .tunnelLogin()
        .ifPresent(
            login ->
                http.proxyAuthenticator(
                    (path, challenge) ->
                        challenge.request().header(PROXY_LOGIN) == null
                            ? with(login, challenge.request())
                            : null));
    return http.build();
  }

  private static Request with(HttpProxy.Login login, Request request) {
    return request.newBuilder().header(PROXY_LOGIN, login.header()).build();
  }
}
