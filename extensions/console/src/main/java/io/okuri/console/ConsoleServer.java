package io.okuri.console;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.okuri.Okuri;
import io.okuri.OkuriException;
import jakarta.servlet.DispatcherType;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/**
 * The console on a server of its own. It needs {@code org.eclipse.jetty.ee10:jetty-ee10-servlet}.
 *
 * <pre>{@code
 * try (ConsoleServer console = ConsoleServer.builder().start(okuri)) {
 *   System.out.println(console.uri());
 * }
 * }</pre>
 */
public final class ConsoleServer implements AutoCloseable {
  private static final int THREADS = 48;
  private static final int CONNECTIONS = 1024;

  private final Server server;
  private final URI uri;

  private ConsoleServer(Server server, URI uri) {
    this.server = server;
    this.uri = uri;
  }

  /** A builder for a read-only console on 127.0.0.1:9325. */
  public static Builder builder() {
    return new Builder();
  }

  /** Where it serves. */
  public URI uri() {
    return uri;
  }

  /** Stops serving. The node stays open. */
  @Override
  public void close() {
    stop(server);
  }

  private static void stop(Server server) {
    try {
      server.stop();
    } catch (Exception e) {
      throw new OkuriException("cannot stop the console", e);
    }
  }

  /** Sets a server up. Not thread-safe. */
  public static final class Builder {
    private static final int SHORTEST_PASSWORD = 16;

    private String host = "127.0.0.1";
    private int port = 9325;
    private ConsoleOptions options = ConsoleOptions.defaults();
    private @Nullable String password;
    private SslContextFactory.@Nullable Server tls;

    private Builder() {}

    /** The address to listen on. Any but a loopback one needs a {@link #password}. */
    public Builder host(String host) {
      this.host = requireNonNull(host);
      return this;
    }

    /** The port, or 0 for any that is free. */
    public Builder port(int port) {
      this.port = port;
      return this;
    }

    /** What users may see and do. */
    public Builder options(ConsoleOptions options) {
      this.options = requireNonNull(options);
      return this;
    }

    /** Has each user give this password, of 16 characters or more, and any name for the log. */
    public Builder password(String password) {
      if (password.length() < SHORTEST_PASSWORD) {
        throw new IllegalArgumentException(
            "the console's password must have " + SHORTEST_PASSWORD + " characters or more");
      }
      this.password = password;
      return this;
    }

    /** Serves HTTPS with the key in a PKCS #12 or JKS file. */
    public Builder tls(Path keystore, char[] password) {
      if (!Files.isRegularFile(keystore)) {
        throw new IllegalArgumentException("the keystore " + keystore + " is not a file");
      }
      tls = new SslContextFactory.Server();
      tls.setKeyStorePath(keystore.toString());
      tls.setKeyStorePassword(new String(password));
      return this;
    }

    /**
     * Starts serving a node's queues.
     *
     * @throws IllegalArgumentException if the host is not a loopback one, and there is no password
     */
    public ConsoleServer start(Okuri node) {
      InetSocketAddress address = new InetSocketAddress(host, port);
      if (address.isUnresolved()) {
        throw new IllegalArgumentException("the host " + host + " is unknown");
      } else if (password == null && !address.getAddress().isLoopbackAddress()) {
        throw new IllegalArgumentException(
            "a console on " + host + " can be reached from other hosts, so it needs a password");
      }
      QueuedThreadPool threads = new QueuedThreadPool(THREADS, 4);
      threads.setName("okuri-console-http");
      Server server = new Server(threads);
      ServerConnector connector = connectorOf(server, address);
      ServletContextHandler context = new ServletContextHandler();
      context.addFilter(new AccessFilter(password), "/*", EnumSet.of(DispatcherType.REQUEST));
      context.addServlet(new ConsoleServlet(node, options), "/*");
      server.setHandler(context);
      try {
        server.start();
        String scheme = tls == null ? "http" : "https";
        return new ConsoleServer(
            server, new URI(scheme, null, host, connector.getLocalPort(), "/", null, null));
      } catch (Exception e) {
        stop(server);
        String reason = requireNonNullElse(e.getCause(), e).getMessage();
        throw new OkuriException(
            "cannot serve %s on %s port %d: %s"
                .formatted(tls == null ? "HTTP" : "HTTPS with that keystore", host, port, reason),
            e);
      }
    }

    private ServerConnector connectorOf(Server server, InetSocketAddress address) {
      HttpConfiguration config = new HttpConfiguration();
      config.setSendServerVersion(false);
      config.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
      HttpConnectionFactory http = new HttpConnectionFactory(config);
      ServerConnector connector =
          tls == null ? new ServerConnector(server, http) : new ServerConnector(server, tls, http);
      connector.setHost(address.getAddress().getHostAddress());
      connector.setPort(address.getPort());
      server.addConnector(connector);
      server.addBean(new NetworkConnectionLimit(CONNECTIONS, connector));
      return connector;
    }
  }
}
