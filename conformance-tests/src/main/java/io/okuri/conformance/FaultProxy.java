package io.okuri.conformance;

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
 * it is told to. It reads none of what it carries, so it serves HTTP and any other protocol alike.
 */
final class FaultProxy implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int CONNECT_TIMEOUT_MILLIS = 5_000;

  private final String host;
  private final int port;
  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private volatile BooleanSupplier drop = () -> false;
  private volatile boolean used;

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

  /** From now on, asks before it passes on any bytes from the server, and hangs up if told to. */
  void dropRepliesWhen(BooleanSupplier condition) {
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
    for (int n = replies.read(buffer); n >= 0 && !drop.getAsBoolean(); n = replies.read(buffer)) {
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
