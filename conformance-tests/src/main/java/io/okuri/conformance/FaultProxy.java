package io.okuri.conformance;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/**
 * Relays TCP connections from a loopback port to one server, and hangs up in place of a reply when
 * it is told to. That serves any protocol. In place of an HTTP reply it can also send a server
 * error.
 */
final class FaultProxy implements AutoCloseable {
  /** What a client gets in place of a reply. */
  enum Loss {
    HANG_UP,
    /** Status 502. Bytes that do not start an HTTP reply get a hang-up instead. */
    SERVER_ERROR
  }

  private static final String BAD_GATEWAY =
      "HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
  private static final String HTTP = "HTTP/1.";
  private static final String LOOPBACK = "127.0.0.1";
  private static final int CONNECT_TIMEOUT_MILLIS = 5_000;

  private final String host;
  private final int port;
  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private volatile BooleanSupplier drop = () -> false;
  private volatile Loss loss = Loss.HANG_UP;
  private volatile boolean used;
  private volatile boolean carriedHttp;

  private FaultProxy(String host, int port, ServerSocket listener) {
    this.host = host;
    this.port = port;
    this.listener = listener;
  }

  static FaultProxy to(String host, int port) {
    try {
      ServerSocket listener = new ServerSocket();
      listener.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0));
      FaultProxy proxy = new FaultProxy(host, port, listener);
      start(proxy::acceptUntilClosed);
      return proxy;
    } catch (IOException e) {
      throw new Inconclusive("the proxy cannot listen on " + LOOPBACK + ": " + e.getMessage());
    }
  }

  /** The proxy's own host and port. */
  String address() {
    return LOOPBACK + ":" + listener.getLocalPort();
  }

  boolean wasUsed() {
    return used;
  }

  boolean carriedHttp() {
    return carriedHttp;
  }

  /** From now on, asks before it passes on any bytes from the server, and drops them if told to. */
  void dropRepliesWhen(BooleanSupplier condition, Loss how) {
    loss = how;
    drop = condition;
  }

  @Override
  public void close() {
    close(listener);
    sockets.forEach(FaultProxy::close);
  }

  private void acceptUntilClosed() {
    try {
      while (true) {
        Socket client = listener.accept();
        used = true;
        start(() -> serve(client));
      }
    } catch (IOException closed) {
      close();
    }
  }

  private void serve(Socket client) {
    sockets.add(client);
    try (client;
        Socket server = new Socket()) {
      if (!listener.isClosed()) {
        server.connect(new InetSocketAddress(host, port), CONNECT_TIMEOUT_MILLIS);
        server.setTcpNoDelay(true);
        client.setTcpNoDelay(true);
        start(() -> relayRequests(client, server));
        relayReplies(server.getInputStream(), client);
      }
    } catch (IOException hungUp) {
      // The client sees its connection end, and says so.
    } finally {
      sockets.remove(client);
    }
  }

  private static void relayRequests(Socket client, Socket server) {
    try (server) {
      client.getInputStream().transferTo(server.getOutputStream());
    } catch (IOException hungUp) {
      // Closing the server's side ends the replies too.
    }
  }

  private void relayReplies(InputStream replies, Socket client) throws IOException {
    byte[] buffer = new byte[16_384];
    for (int n = replies.read(buffer); n >= 0; n = replies.read(buffer)) {
      boolean http = new String(buffer, 0, Math.min(n, HTTP.length()), US_ASCII).equals(HTTP);
      if (http) {
        carriedHttp = true;
      }
      if (drop.getAsBoolean()) {
        if (http && loss == Loss.SERVER_ERROR) {
          client.getOutputStream().write(BAD_GATEWAY.getBytes(US_ASCII));
        }
        return;
      }
      client.getOutputStream().write(buffer, 0, n);
    }
  }

  private static void close(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      // The others must still be closed.
    }
  }

  private static void start(Runnable task) {
    Thread thread = new Thread(task, "okuri-certify-proxy");
    thread.setDaemon(true);
    thread.start();
  }
}
