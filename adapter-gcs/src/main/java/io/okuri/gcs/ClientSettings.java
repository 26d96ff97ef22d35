package io.okuri.gcs;

import static java.util.Objects.requireNonNullElse;

import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.apache.v2.ApacheHttpTransport;
import com.google.auth.Credentials;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.cloud.NoCredentials;
import com.google.cloud.http.HttpTransportOptions;
import com.google.cloud.storage.StorageOptions;
import io.okuri.support.ConnectionLimits;
import io.okuri.support.HttpProxy;
import io.okuri.support.PrivateCa;
import io.okuri.support.Route;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import org.apache.http.HttpHost;
import org.apache.http.auth.AuthScope;
import org.apache.http.auth.UsernamePasswordCredentials;
import org.apache.http.client.CredentialsProvider;
import org.apache.http.config.RegistryBuilder;
import org.apache.http.conn.socket.ConnectionSocketFactory;
import org.apache.http.conn.socket.PlainConnectionSocketFactory;
import org.apache.http.conn.ssl.SSLConnectionSocketFactory;
import org.apache.http.impl.client.BasicCredentialsProvider;
import org.apache.http.impl.client.HttpClientBuilder;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.impl.conn.PoolingHttpClientConnectionManager;
import org.apache.http.message.BasicHeader;
import org.apache.http.protocol.HttpContext;
import org.apache.http.ssl.SSLContexts;
import org.jspecify.annotations.Nullable;

/** Builds the SDK client when the caller supplies none. A null setting was not set. */
record ClientSettings(
    @Nullable URI endpoint,
    @Nullable Credentials credentials,
    @Nullable Path caFile,
    @Nullable URI proxy) {

  private static final URI GOOGLE = URI.create("https://storage.googleapis.com");

  boolean isEmpty() {
    return endpoint == null && credentials == null && caFile == null && proxy == null;
  }

  Route route() {
    return Route.to(requireNonNullElse(endpoint, GOOGLE), proxy);
  }

  StorageOptions options(HttpTransport transport) {
    StorageOptions.Builder options =
        StorageOptions.http()
            .setTransportOptions(
                HttpTransportOptions.newBuilder().setHttpTransportFactory(() -> transport).build())
            .setCredentials(credentials != null ? credentials : defaultCredentials())
            // No request of ours names it, but without one the SDK asks the metadata server.
            .setProjectId("unused");
    if (endpoint != null) {
      options.setHost(endpoint.toString());
    }
    return options.build();
  }

  /**
   * The SDK's default transport shares five idle connections with the whole JVM, and can be neither
   * closed nor interrupted.
   */
  HttpTransport newTransport(Route route) {
    PoolingHttpClientConnectionManager pool =
        new PoolingHttpClientConnectionManager(
            RegistryBuilder.<ConnectionSocketFactory>create()
                .register("http", new PlainSockets())
                .register("https", new TlsSockets(trust()))
                .build());
    pool.setMaxTotal(ConnectionLimits.MAX_CONNECTIONS);
    pool.setDefaultMaxPerRoute(ConnectionLimits.MAX_CONNECTIONS);
    HttpClientBuilder client =
        HttpClients.custom()
            .setConnectionManager(pool)
            .setKeepAliveStrategy((reply, context) -> ConnectionLimits.MAX_IDLE.toMillis())
            .disableAutomaticRetries()
            .disableRedirectHandling()
            .disableContentCompression()
            .disableCookieManagement()
            .disableConnectionState();
    route.proxy().ifPresent(found -> sendThrough(found.requirePlain(), route, client));
    return new ApacheHttpTransport(client.build());
  }

  private static void sendThrough(HttpProxy proxy, Route route, HttpClientBuilder client) {
    HttpHost host = new HttpHost(proxy.address().getHost(), proxy.address().getPort());
    CredentialsProvider logins = new BasicCredentialsProvider();
    route
        .tunnelLogin()
        .map(login -> new UsernamePasswordCredentials(login.user(), login.password()))
        .ifPresent(login -> logins.setCredentials(new AuthScope(host), login));
    client
        .setProxy(host)
        .setDefaultCredentialsProvider(logins)
        .setDefaultHeaders(
            route.requestLogin().stream()
                .map(login -> new BasicHeader("Proxy-Authorization", login.header()))
                .toList());
  }

  /** A token for Google must not cross the network in the clear, and an emulator wants none. */
  private Credentials defaultCredentials() {
    return endpoint != null && endpoint.getScheme().equals("http")
        ? NoCredentials.getInstance()
        : new DefaultCredentials(GoogleCredentials::getApplicationDefault);
  }

  private SSLContext trust() {
    return caFile == null
        ? SSLContexts.createSystemDefault()
        : PrivateCa.contextOf(PrivateCa.trustOnly(caFile));
  }

  /**
   * A channel's socket closes when its thread is interrupted, as it is by a {@link DeadlineRunner}.
   */
  private static Socket interruptibleSocket() throws IOException {
    return SocketChannel.open().socket();
  }

  private static final class PlainSockets extends PlainConnectionSocketFactory {
    @Override
    public Socket createSocket(HttpContext context) throws IOException {
      return interruptibleSocket();
    }
  }

  private static final class TlsSockets extends SSLConnectionSocketFactory {
    TlsSockets(SSLContext trust) {
      super(trust);
    }

    @Override
    public Socket createSocket(HttpContext context) throws IOException {
      return interruptibleSocket();
    }
  }
}
