package io.okuri.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpHeader;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import io.okuri.support.ConnectionLimits;
import io.okuri.support.DeadlineRunner;
import io.okuri.support.HttpProxy;
import io.okuri.support.PrivateCa;
import io.okuri.support.Route;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.auth.BasicCredentialsProvider;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.SystemDefaultRoutePlanner;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.message.BasicHeader;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Carries the SDK's requests over Apache's HTTP client, with whole bodies in memory.
 *
 * <p>Microsoft's own transports can displace that of the application's Azure clients on a class
 * path. The JDK's client will not do either: on Java 17 it cannot be closed, keeps idle connections
 * for twenty minutes, and does not log in to a proxy for a tunnel.
 */
final class HttpTransport implements HttpClient, AutoCloseable {
  private final CloseableHttpClient client;
  private final Duration timeout;
  private final ExecutorService threads = DeadlineRunner.newPool("okuri-azure");

  @SuppressWarnings(
      "deprecation") // What replaces the socket factory is newer than Spring Boot 3.3.
  private HttpTransport(HttpClientBuilder client, SSLContext trust, Duration timeout) {
    this.timeout = timeout;
    PoolingHttpClientConnectionManager pool =
        PoolingHttpClientConnectionManagerBuilder.create()
            .setMaxConnTotal(ConnectionLimits.MAX_CONNECTIONS)
            .setMaxConnPerRoute(ConnectionLimits.MAX_CONNECTIONS)
            .setSSLSocketFactory(
                new org.apache.hc.client5.http.ssl.SSLConnectionSocketFactory(trust))
            .setDefaultConnectionConfig(
                ConnectionConfig.custom()
                    .setConnectTimeout(Timeout.of(ConnectionLimits.connectTimeout(timeout)))
                    .setSocketTimeout(Timeout.of(timeout))
                    .build())
            .build();
    this.client =
        client
            .setConnectionManager(pool)
            .setKeepAliveStrategy((reply, context) -> TimeValue.of(ConnectionLimits.MAX_IDLE))
            // Apache would add headers that ask to upgrade to TLS, which some proxies refuse.
            .addRequestInterceptorLast(
                (request, entity, context) -> {
                  if (request.removeHeaders("Upgrade")) {
                    request.removeHeaders("Connection");
                  }
                })
            .disableAutomaticRetries()
            .disableRedirectHandling()
            .disableContentCompression()
            .disableCookieManagement()
            .disableConnectionState()
            .build();
  }

  /** For the Blob service. */
  static HttpTransport over(Route route, @Nullable Path caFile, Duration timeout) {
    SSLContext trust =
        caFile == null
            ? SSLContexts.createSystemDefault()
            : PrivateCa.contextOf(PrivateCa.trustOnly(caFile));
    HttpClientBuilder client = HttpClients.custom();
    route.proxy().ifPresent(proxy -> sendThrough(proxy.requirePlain(), route, client));
    return new HttpTransport(client, trust, timeout);
  }

  /** The store's proxy and CA would cut off the sources of tokens, so these are the JVM's. */
  static HttpTransport forTokens(Duration timeout) {
    return new HttpTransport(
        HttpClients.custom().setRoutePlanner(new SystemDefaultRoutePlanner(null)),
        SSLContexts.createSystemDefault(),
        timeout);
  }

  /** The subscriber sets the deadline. Cancelling abandons the exchange and its connection. */
  @Override
  public Mono<HttpResponse> send(HttpRequest request) {
    return Mono.defer(
        () -> {
          HttpUriRequestBase translated = translate(request);
          return Mono.fromFuture(
                  CompletableFuture.supplyAsync(() -> exchange(request, translated), threads))
              .doOnCancel(translated::abort)
              .flatMap(outcome -> outcome);
        });
  }

  /** Azure's credentials fetch their tokens this way, with no deadline of their own. */
  @Override
  public HttpResponse sendSync(HttpRequest request, Context context) {
    return requireNonNull(send(request).timeout(timeout).block());
  }

  @Override
  public void close() {
    threads.shutdownNow();
    client.close(CloseMode.IMMEDIATE);
  }

  private static void sendThrough(HttpProxy proxy, Route route, HttpClientBuilder client) {
    HttpHost host = new HttpHost(proxy.address().getHost(), proxy.address().getPort());
    BasicCredentialsProvider logins = new BasicCredentialsProvider();
    route
        .tunnelLogin()
        .map(login -> new UsernamePasswordCredentials(login.user(), login.password().toCharArray()))
        .ifPresent(login -> logins.setCredentials(new AuthScope(host), login));
    client
        .setProxy(host)
        .setDefaultCredentialsProvider(logins)
        .setDefaultHeaders(
            route.requestLogin().stream()
                .map(login -> new BasicHeader("Proxy-Authorization", login.header()))
                .toList());
  }

  /** A failure is a value, since Reactor logs an error for one that follows a cancellation. */
  private Mono<HttpResponse> exchange(HttpRequest request, HttpUriRequestBase translated) {
    try {
      return Mono.just(client.execute(translated, reply -> new Reply(request, reply)));
    } catch (IOException | RuntimeException e) {
      return Mono.error(e);
    }
  }

  private static HttpUriRequestBase translate(HttpRequest request) {
    HttpUriRequestBase translated =
        new HttpUriRequestBase(
            request.getHttpMethod().name(), URI.create(request.getUrl().toString()));
    BinaryData body = request.getBodyAsBinaryData();
    if (body != null) {
      translated.setEntity(new ByteArrayEntity(body.toBytes(), null));
    }
    for (HttpHeader header : request.getHeaders()) {
      if (header.getValue().chars().anyMatch(Character::isISOControl)) {
        throw new IllegalArgumentException("HTTP cannot carry the header " + header.getName());
      }
      // Apache writes the length itself, and refuses to be told.
      if (!HttpHeaderName.fromString(header.getName()).equals(HttpHeaderName.CONTENT_LENGTH)) {
        translated.addHeader(header.getName(), header.getValue());
      }
    }
    return translated;
  }

  private static final class Reply extends HttpResponse {
    private final int status;
    private final HttpHeaders headers = new HttpHeaders();
    private final byte[] body;

    Reply(HttpRequest request, ClassicHttpResponse reply) throws IOException {
      super(request);
      this.status = reply.getCode();
      for (Header header : reply.getHeaders()) {
        headers.add(HttpHeaderName.fromString(header.getName()), header.getValue());
      }
      this.body =
          reply.getEntity() == null ? new byte[0] : EntityUtils.toByteArray(reply.getEntity());
    }

    @Override
    public int getStatusCode() {
      return status;
    }

    @Override
    public HttpHeaders getHeaders() {
      return headers;
    }

    @Deprecated
    @Override
    @SuppressWarnings("InlineMeSuggester") // The SDK deprecated it, and still requires it.
    public @Nullable String getHeaderValue(String name) {
      return getHeaderValue(HttpHeaderName.fromString(name));
    }

    @Override
    public Flux<ByteBuffer> getBody() {
      return getBodyAsByteArray().map(ByteBuffer::wrap).flux();
    }

    @Override
    public BinaryData getBodyAsBinaryData() {
      return BinaryData.fromBytes(body);
    }

    @Override
    public Mono<byte[]> getBodyAsByteArray() {
      return Mono.just(body);
    }

    @Override
    public Mono<String> getBodyAsString() {
      return getBodyAsString(UTF_8);
    }

    @Override
    public Mono<String> getBodyAsString(Charset charset) {
      return Mono.just(new String(body, charset));
    }

    @Override
    public HttpResponse buffer() {
      return this;
    }
  }
}
