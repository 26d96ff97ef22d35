package io.okuri.gcs;

import com.google.api.client.http.HttpRequest;
import com.google.api.client.http.HttpRequestInitializer;
import com.google.api.client.http.HttpResponse;
import com.google.api.client.http.HttpResponseException;
import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.HttpUnsuccessfulResponseHandler;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.StorageRequest;
import com.google.cloud.http.HttpTransportOptions;
import com.google.cloud.storage.StorageOptions;
import io.okuri.support.Causes;
import io.okuri.support.ConnectionLimits;
import io.okuri.support.CredentialErrors;
import io.okuri.support.DeadlineRunner;
import io.okuri.support.HttpError;
import io.okuri.support.Route;
import io.okuri.support.SendGate;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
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
  private static final String ADVICE =
      "set GOOGLE_APPLICATION_CREDENTIALS, or run 'gcloud auth application-default login'";

  /** OAuth's name for an error, or that of Google's own APIs. */
  private static final Pattern ERROR_CODE =
      Pattern.compile("\"(?:error|status)\"\\s*:\\s*\"(\\w{1,64})\"");

  /** One request, and the reading of its reply. */
  interface Exchange<T> {
    T on(Storage api) throws IOException;
  }

  private final StorageOptions options;
  private final Route route;
  private final @Nullable String project;
  private final Duration timeout;
  private final Closeable ownTransport;
  private final HttpTransport transport;
  private final HttpRequestInitializer credentialsAndHeaders;
  private final CredentialErrors credentials;
  private final DeadlineRunner deadline;

  private Connection(
      StorageOptions options,
      Route route,
      @Nullable String project,
      Duration timeout,
      Closeable ownTransport) {
    HttpTransportOptions http = (HttpTransportOptions) options.getTransportOptions();
    this.options = options;
    this.route = route;
    this.project = project;
    this.timeout = timeout;
    this.ownTransport = ownTransport;
    this.transport = http.getHttpTransportFactory().create();
    this.credentialsAndHeaders = http.getHttpRequestInitializer(options);
    this.credentials =
        new CredentialErrors(
            ADVICE, timeout, Connection::tokenReplyIn, DefaultCredentials::brokenSourceIn);
    // The SDK can only bound a connect and a single read. That leaves out a blocked upload, a reply
    // that trickles, and the fetching of a token.
    this.deadline = new DeadlineRunner("okuri-gcs", timeout);
  }

  static Connection owned(ClientSettings settings, @Nullable String project, Duration timeout) {
    Libraries.check();
    Route route = settings.route();
    HttpTransport transport = settings.newTransport(route);
    StorageOptions options = settings.options(transport);
    return new Connection(options, route, project, timeout, transport::shutdown);
  }

  static Connection lent(StorageOptions options, @Nullable String project, Duration timeout) {
    return new Connection(options, Route.lent(options.getHost()), project, timeout, () -> {});
  }

  Route route() {
    return route;
  }

  /**
   * Makes one exchange.
   *
   * @throws ErrorReply if the server answers with anything but success
   */
  <T> T call(Exchange<T> exchange) throws IOException {
    SendGate gate = new SendGate();
    try {
      return deadline.call(() -> exchange.on(api(gate)));
    } catch (InterruptedIOException e) {
      throw gate.shut() ? new IOException(credentials.late(e)) : e;
    }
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

  private Storage api(SendGate gate) {
    return new Storage.Builder(
            transport, GsonFactory.getDefaultInstance(), request -> prepare(request, gate))
        .setRootUrl(options.getHost())
        .setApplicationName(options.getApplicationName())
        .setGoogleClientRequestInitializer(
            request ->
                ((StorageRequest<?>) request)
                    .setDisableGZipContent(true)
                    .set("userProject", project))
        .build();
  }

  private void prepare(HttpRequest request, SendGate gate) {
    try {
      credentialsAndHeaders.initialize(request);
    } catch (IOException | RuntimeException e) {
      throw credentials.explain(e);
    }
    credentials.worked();
    gate.pass();
    HttpUnsuccessfulResponseHandler renewal = request.getUnsuccessfulResponseHandler();
    request
        // A repeated conditional write can be refused because of its own first try.
        .setNumberOfRetries(0)
        .setFollowRedirects(false)
        .setConnectTimeout(Math.toIntExact(ConnectionLimits.connectTimeout(timeout).toMillis()))
        .setReadTimeout(Math.toIntExact(timeout.toMillis()))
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

  private static Optional<HttpError> tokenReplyIn(Throwable e) {
    return Causes.cause(e, HttpResponseException.class)
        .map(
            reply ->
                new HttpError(
                    reply.getStatusCode(), Causes.find(reply, ERROR_CODE).orElse(""), ""));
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
