package io.okuri.sqs.http;

import static java.util.Objects.requireNonNullElse;

import io.okuri.OkuriException;
import io.okuri.sqs.state.ReadinessCheck;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.component.Graceful;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;

/** The HTTP server, and the limits that it puts on connections. */
public final class HttpListener implements AutoCloseable {
  /** Longer than the minute for which SDKs and load balancers keep a connection unused. */
  private static final Duration IDLE = Duration.ofSeconds(75);

  private static final Duration IDLE_WHILE_STOPPING = Duration.ofMillis(250);
  private static final int THREADS = 32;
  private static final int ACCEPT_BACKLOG = 4_096;

  private final Server server;
  private final ServerConnector connector;
  private final InetSocketAddress address;
  private final String scheme;

  public HttpListener(InetSocketAddress address, Optional<SSLContext> tls, int maxConnections) {
    this.address = address;
    this.scheme = tls.isPresent() ? "https" : "http";
    QueuedThreadPool threads = new QueuedThreadPool(THREADS, 4);
    threads.setName("okuri-sqs");
    this.server =
        new Server(threads, new ScheduledExecutorScheduler("okuri-sqs-timer", false), null);

    HttpConfiguration config = new HttpConfiguration();
    config.setSendServerVersion(false);
    // The cache would be most of a connection's memory, and may change the case of what was signed.
    config.setHeaderCacheSize(0);
    config.setHeaderCacheCaseSensitive(true);
    // Probes and proxies use addresses that are not on the certificate.
    config.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
    HttpConnectionFactory http = new HttpConnectionFactory(config);
    this.connector =
        tls.map(context -> new ServerConnector(server, factoryOf(context), http))
            .orElseGet(() -> new ServerConnector(server, http));
    connector.setHost(address.getAddress().getHostAddress());
    connector.setPort(address.getPort());
    connector.setAcceptQueueSize(ACCEPT_BACKLOG);
    connector.setIdleTimeout(IDLE.toMillis());
    connector.setShutdownIdleTimeout(IDLE_WHILE_STOPPING.toMillis());
    server.addConnector(connector);
    server.addBean(new NetworkConnectionLimit(maxConnections, connector));
    server.setErrorHandler(RequestRouter::handleError);
  }

  public Executor executor() {
    return server.getThreadPool();
  }

  /** Starts serving. A {@link #close} will wait for up to {@code grace} for requests under way. */
  public URI start(SqsExchange.Context context, ReadinessCheck readiness, Duration grace) {
    HeaderTimeout headerTimeout = new HeaderTimeout(context.timeout());
    connector.addEventListener(headerTimeout);
    server.setHandler(new GracefulHandler(new RequestRouter(context, readiness, headerTimeout)));
    server.setStopTimeout(grace.toMillis());
    String host = address.getHostString();
    try {
      server.start();
      headerTimeout.sweepOn(server.getScheduler());
      return new URI(scheme, null, host, connector.getLocalPort(), null, null, null);
    } catch (Exception e) {
      String reason = requireNonNullElse(e.getCause(), e).getMessage();
      throw new OkuriException(
          "cannot listen on " + host + " port " + address.getPort() + ": " + reason, e);
    }
  }

  /** Answers later requests with "unavailable", and closes connections after their replies. */
  public void refuseMore() {
    var unused = Graceful.shutdown(server);
  }

  @Override
  public void close() {
    try {
      server.stop();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (Exception e) {
      System.getLogger("io.okuri.sqs").log(Level.WARNING, "the stop cut some requests off: " + e);
    }
  }

  private static SslContextFactory.Server factoryOf(SSLContext context) {
    SslContextFactory.Server factory = new SslContextFactory.Server();
    factory.setSslContext(context);
    return factory;
  }
}
