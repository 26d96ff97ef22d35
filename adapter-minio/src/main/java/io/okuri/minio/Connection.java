package io.okuri.minio;

import static io.okuri.StoreException.Kind.FORBIDDEN;

import io.minio.BucketArgs;
import io.minio.Http;
import io.minio.MinioAsyncClient;
import io.minio.credentials.Credentials;
import io.minio.errors.MinioException;
import io.okuri.support.ConnectionLimits;
import io.okuri.support.CredentialErrors;
import io.okuri.support.CredentialFetcher;
import io.okuri.support.NotSentException;
import io.okuri.support.Route;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import okhttp3.Call;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.BufferedSink;
import org.jspecify.annotations.Nullable;

/**
 * A copy of an SDK client that makes each request on the calling thread, so its futures are always
 * complete. It shares the original's endpoint, credentials, trust and connections, and changes
 * nothing in it.
 *
 * <p>The SDK still builds, signs and parses. Its own way of sending would queue all but five
 * requests outside their deadline, repeat conditional writes, lose the status of a reply that is
 * not XML, and print session tokens in its exceptions.
 */
final class Connection extends MinioAsyncClient {
  /** Far more than a page of the longest keys. */
  private static final long MAX_DOCUMENT_BYTES = 16 << 20;

  private final OkHttpClient http;
  private final Route route;
  private final Duration timeout;
  private final CredentialFetcher credentials;
  private volatile boolean closed;

  private Connection(MinioAsyncClient original, Optional<Route> own, Duration timeout) {
    super(original);
    this.closeHttpClient = own.isPresent();
    this.route = own.orElseGet(() -> Route.lent(baseUrl.toString()));
    this.timeout = timeout;
    this.credentials =
        new CredentialFetcher(
            new CredentialErrors(
                MinioErrors.DIALECT.credentialsAdvice(),
                timeout,
                CredentialErrors::statusIn,
                e -> Optional.empty()),
            timeout);
    OkHttpClient.Builder builder =
        httpClient
            .newBuilder()
            .connectTimeout(ConnectionLimits.connectTimeout(timeout))
            .readTimeout(timeout)
            .writeTimeout(timeout)
            .followRedirects(false)
            // Racing addresses takes other threads, and loses this one's interrupt.
            .fastFallback(false);
    builder.interceptors().removeIf(Http.StatusRetryInterceptor.class::isInstance);
    http = builder.build();
  }

  static Connection lent(MinioAsyncClient client, Duration timeout) {
    return new Connection(client, Optional.empty(), timeout);
  }

  static Connection owned(MinioAsyncClient client, Route route, Duration timeout) {
    return new Connection(client, Optional.of(route), timeout);
  }

  Route route() {
    return route;
  }

  /** Gets one of a bucket's settings unparsed. The caller closes the reply. */
  Response getSetting(BucketArgs bucket, String setting) {
    return executeGetAsync(bucket, null, new Http.QueryParameters(setting, "")).join();
  }

  @Override
  public void close() {
    closed = true;
    credentials.close();
    super.close();
  }

  @Override
  protected CompletableFuture<Response> executeAsync(Http.S3Request request, String region) {
    if (closed) {
      return CompletableFuture.failedFuture(NotSentException.closed());
    }
    try {
      long deadline = System.nanoTime() + timeout.toNanos();
      Credentials keys = credentials.fetch(() -> provider.fetch());
      Call call = http.newCall(build(request, region, keys));
      // OkHttp takes zero for no limit.
      call.timeout().timeout(Math.max(1, deadline - System.nanoTime()), TimeUnit.NANOSECONDS);
      return CompletableFuture.completedFuture(vetted(request, call.execute()));
    } catch (IOException | RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /**
   * All else in a request has been checked by now, so a failure is the credentials'. It is given no
   * cause, since that may quote the header that was refused.
   */
  private Request build(Http.S3Request request, String region, Credentials keys) {
    try {
      return sentOnce(request.toRequest(baseUrl, region, keys).httpRequest());
    } catch (IOException | MinioException | RuntimeException mayRepeatTheSecret) {
      String advice =
          "no request can be made with the credentials; check the access key and any session token"
              + " for a line break, or another character that a header cannot have";
      throw new NotSentException(FORBIDDEN, advice, null);
    }
  }

  /** Passes on a reply that is fit for the SDK, and closes any other. */
  private static Response vetted(Http.S3Request request, Response reply) throws IOException {
    if (!reply.isSuccessful()) {
      throw ErrorReplyException.consume(reply);
    }
    try {
      if (request.object() == null) {
        // Read ahead, as the SDK's parser would report a broken connection as bad XML.
        reply.body().source().request(MAX_DOCUMENT_BYTES);
      } else if (request.method() == Http.Method.PUT) {
        ReplyDecoder.version(reply.headers()); // The SDK takes for granted that there is one.
      }
      return reply;
    } catch (IOException | RuntimeException e) {
      reply.close();
      throw e;
    }
  }

  /**
   * Keeps OkHttp from repeating a write, which could then be refused because of its own first try.
   * A read may still be repeated, when a pooled connection turns out to be dead.
   */
  private static Request sentOnce(Request request) throws IOException {
    RequestBody body = request.body();
    if (body == null || !request.method().equals("PUT")) {
      return request;
    }
    Request.Builder once = request.newBuilder().put(new OneShot(body));
    // MinIO hangs up after refusing a write, which fails that request or the next unless the write
    // asked before sending its body. An empty one cannot ask, so it gives up its connection.
    return body.contentLength() > 0
        ? once.header("Expect", "100-continue").build()
        : once.header("Connection", "close").build();
  }

  private static final class OneShot extends RequestBody {
    private final RequestBody body;

    OneShot(RequestBody body) {
      this.body = body;
    }

    @Override
    public boolean isOneShot() {
      return true;
    }

    @Override
    public @Nullable MediaType contentType() {
      return body.contentType();
    }

    @Override
    public long contentLength() throws IOException {
      return body.contentLength();
    }

    @Override
    public void writeTo(BufferedSink sink) throws IOException {
      body.writeTo(sink);
    }
  }
}
