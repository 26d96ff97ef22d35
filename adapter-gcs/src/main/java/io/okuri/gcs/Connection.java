package io.okuri.gcs;

import com.google.api.client.http.HttpRequest;
import com.google.api.client.http.HttpRequestInitializer;
import com.google.api.client.http.HttpResponse;
import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.HttpUnsuccessfulResponseHandler;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.StorageRequest;
import com.google.cloud.http.HttpTransportOptions;
import com.google.cloud.storage.StorageOptions;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The SDK's JSON client, set up to send each request once and within a deadline.
 *
 * <p>This is the layer beneath {@link com.google.cloud.storage.Storage}, made from the same
 * options. The layer above will not do: it cannot give a body and its generation from one request,
 * and it answers null for a missing object and a missing bucket alike.
 */
final class Connection implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Connection.class.getName());
  private static final int CONNECT_TIMEOUT_MILLIS = 10_000;

  /** One request, and the reading of its reply. */
  interface Exchange<T> {
    T on(Storage api) throws IOException;
  }

  /** There was no token to send, so the request was not sent. */
  static final class NoCredentialsException extends IOException {
    private NoCredentialsException(Exception cause) {
      super("no credentials", cause);
    }
  }

  private final HttpRequestInitializer credentialsAndHeaders;
  private final int timeoutMillis;
  private final DeadlineRunner deadline;
  private final Closeable ownTransport;
  private final Storage api;

  private Connection(
      StorageOptions options, @Nullable String project, Duration timeout, Closeable ownTransport) {
    HttpTransportOptions http = (HttpTransportOptions) options.getTransportOptions();
    this.credentialsAndHeaders = http.getHttpRequestInitializer(options);
    this.timeoutMillis = Math.toIntExact(timeout.toMillis());
    this.deadline = new DeadlineRunner(timeout);
    this.ownTransport = ownTransport;
    this.api =
        new Storage.Builder(
                http.getHttpTransportFactory().create(),
                GsonFactory.getDefaultInstance(),
                this::prepare)
            .setRootUrl(options.getHost())
            .setApplicationName(options.getApplicationName())
            .setGoogleClientRequestInitializer(
                request ->
                    ((StorageRequest<?>) request)
                        .setDisableGZipContent(true)
                        .set("userProject", project))
            .build();
  }

  static Connection owned(ClientSettings settings, @Nullable String project, Duration timeout) {
    HttpTransport transport = settings.newTransport();
    return new Connection(settings.options(transport), project, timeout, transport::shutdown);
  }

  static Connection lent(StorageOptions options, @Nullable String project, Duration timeout) {
    return new Connection(options, project, timeout, () -> {});
  }

  /** What errors call the other end. */
  String server() {
    return api.getRootUrl().replaceFirst("/$", "");
  }

  /**
   * Makes one exchange.
   *
   * @throws ErrorReply if the server answers with anything but success
   */
  <T> T call(Exchange<T> exchange) throws IOException {
    return deadline.call(() -> exchange.on(api));
  }

  @Override
  public void close() {
    deadline.close();
    try {
      ownTransport.close();
    } catch (IOException e) {
      LOG.log(Level.DEBUG, "a connection did not close cleanly", e);
    }
  }

  private void prepare(HttpRequest request) throws IOException {
    try {
      credentialsAndHeaders.initialize(request);
    } catch (IOException | RuntimeException e) {
      throw new NoCredentialsException(e);
    }
    HttpUnsuccessfulResponseHandler renewal = request.getUnsuccessfulResponseHandler();
    request
        // A repeated conditional write can be refused because of its own first try.
        .setNumberOfRetries(0)
        .setFollowRedirects(false)
        .setConnectTimeout(Math.min(CONNECT_TIMEOUT_MILLIS, timeoutMillis))
        .setReadTimeout(timeoutMillis)
        // The SDK's request log quotes bodies.
        .setLoggingEnabled(false)
        .setUnsuccessfulResponseHandler(
            (failed, reply, mayRetry) -> {
              renewIfRejected(renewal, failed, reply);
              return false;
            })
        .setResponseInterceptor(
            reply -> {
              if (!reply.isSuccessStatusCode()) {
                throw ErrorReply.read(reply);
              }
            });
  }

  /** Gets a new token for the next request. This one's answer stands, however that goes. */
  private static void renewIfRejected(
      @Nullable HttpUnsuccessfulResponseHandler renewal, HttpRequest request, HttpResponse reply) {
    try {
      if (renewal != null) {
        renewal.handleResponse(request, reply, /* supportsRetry= */ false);
      }
    } catch (IOException | RuntimeException e) {
      LOG.log(Level.DEBUG, "the credentials cannot be renewed: {0}", e.getClass().getName());
    }
  }
}
