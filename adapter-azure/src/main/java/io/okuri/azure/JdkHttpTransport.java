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
import java.net.URI;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Carries the SDK's requests over the JDK's HTTP client, with whole bodies in memory.
 *
 * <p>Microsoft has a module for this, but it logs a warning for every request, and on a class path
 * it can displace the HTTP client of the application's own Azure clients.
 */
final class JdkHttpTransport implements HttpClient {
  /** The JDK counts the TLS handshake as part of connecting. */
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  private final java.net.http.HttpClient jdk;
  private final Duration timeout;

  JdkHttpTransport(java.net.http.HttpClient.Builder jdk, Duration timeout) {
    this.jdk =
        jdk.version(java.net.http.HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_TIMEOUT)
            .build();
    this.timeout = timeout;
  }

  /** The subscriber sets the deadline. Cancelling abandons the exchange and its connection. */
  @Override
  public Mono<HttpResponse> send(HttpRequest request) {
    return Mono.fromFuture(() -> exchange(request)).flatMap(outcome -> outcome);
  }

  /** Azure's credentials fetch their tokens this way, with no deadline of their own. */
  @Override
  public HttpResponse sendSync(HttpRequest request, Context context) {
    return requireNonNull(send(request).timeout(timeout).block());
  }

  /**
   * Ends the client's thread and connections, once its requests have ended. That takes Java 21: an
   * older client lets go of them only when it has been collected.
   */
  void close() {
    if (jdk instanceof AutoCloseable closeable) {
      try {
        closeable.close();
      } catch (Exception e) {
        throw new IllegalStateException("the JDK's HTTP client declares no failure to close", e);
      }
    }
  }

  /** A failure is a value, since Reactor logs an error for one that follows a cancellation. */
  private CompletableFuture<Mono<HttpResponse>> exchange(HttpRequest request) {
    return jdk.sendAsync(translate(request), BodyHandlers.ofByteArray())
        .handle(
            (reply, failure) ->
                failure == null ? Mono.just(new Reply(request, reply)) : Mono.error(failure));
  }

  private static java.net.http.HttpRequest translate(HttpRequest request) {
    BinaryData body = request.getBodyAsBinaryData();
    java.net.http.HttpRequest.Builder translated =
        java.net.http.HttpRequest.newBuilder(URI.create(request.getUrl().toString()))
            .method(
                request.getHttpMethod().name(),
                body == null
                    ? BodyPublishers.noBody()
                    : BodyPublishers.ofByteArray(body.toBytes()));
    for (HttpHeader header : request.getHeaders()) {
      // The JDK writes the length itself, and refuses to be told.
      if (!HttpHeaderName.fromString(header.getName()).equals(HttpHeaderName.CONTENT_LENGTH)) {
        try {
          translated.header(header.getName(), header.getValue());
        } catch (IllegalArgumentException mayRepeatAToken) {
          throw new IllegalArgumentException("HTTP cannot carry the header " + header.getName());
        }
      }
    }
    return translated.build();
  }

  private static final class Reply extends HttpResponse {
    private final int status;
    private final HttpHeaders headers = new HttpHeaders();
    private final byte[] body;

    Reply(HttpRequest request, java.net.http.HttpResponse<byte[]> reply) {
      super(request);
      this.status = reply.statusCode();
      this.headers.setAll(reply.headers().map());
      this.body = reply.body();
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
