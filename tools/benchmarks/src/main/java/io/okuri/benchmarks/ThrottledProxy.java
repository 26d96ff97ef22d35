package io.okuri.benchmarks;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** A slow link to a port of 127.0.0.1. All connections share one rate in each direction. */
public final class ThrottledProxy implements AutoCloseable {
  private static final int CHUNK_BYTES = 8 << 10;

  /** Small, or the kernel would take megabytes of each upload at once. */
  private static final int SOCKET_BUFFER_BYTES = 64 << 10;

  private final InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
  private final ServerSocket listener = new ServerSocket();
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(task -> new Thread(task, "throttled-proxy"));
  private final int serverPort;
  private final BandwidthLimiter up;
  private final BandwidthLimiter down;

  ThrottledProxy(int serverPort, int bytesASecond) throws IOException {
    this.serverPort = serverPort;
    this.up = new BandwidthLimiter(bytesASecond);
    this.down = new BandwidthLimiter(bytesASecond);
    listener.setReceiveBufferSize(SOCKET_BUFFER_BYTES);
    listener.bind(new InetSocketAddress(loopback, 0));
    threads.execute(this::accept);
  }

  /** Takes the server's port and the bytes a second, prints its endpoint, and runs until killed. */
  public static void main(String[] args) throws IOException {
    if (!String.join(" ", args).matches("[1-9][0-9]{0,4} [1-9][0-9]{0,8}") || args.length != 2) {
      System.err.println("Usage: ThrottledProxy SERVER_PORT BYTES_A_SECOND");
      System.exit(2);
    }
    System.out.println(
        new ThrottledProxy(Integer.parseInt(args[0]), Integer.parseInt(args[1])).endpoint());
  }

  URI endpoint() {
    return URI.create("http://127.0.0.1:" + listener.getLocalPort());
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    sockets.forEach(this::hangUp);
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        sockets.add(client);
        threads.execute(() -> connect(client));
      }
    } catch (IOException closed) {
      // Clients are refused from here on.
    }
  }

  private void connect(Socket client) {
    Socket server = new Socket();
    sockets.add(server);
    try {
      server.setReceiveBufferSize(SOCKET_BUFFER_BYTES);
      server.connect(new InetSocketAddress(loopback, serverPort));
    } catch (IOException refused) {
      hangUp(client);
      hangUp(server);
      return;
    }
    threads.execute(() -> relay(server, client, down));
    relay(client, server, up);
  }

  private void relay(Socket from, Socket to, BandwidthLimiter rate) {
    byte[] chunk = new byte[CHUNK_BYTES];
    try {
      to.setTcpNoDelay(true);
      for (int read; (read = from.getInputStream().read(chunk)) >= 0; ) {
        TimeUnit.NANOSECONDS.sleep(rate.reserve(read, System.nanoTime()));
        to.getOutputStream().write(chunk, 0, read);
      }
    } catch (IOException | InterruptedException ended) {
      // One side has gone, which the other learns from its own socket.
    } finally {
      hangUp(from);
      hangUp(to);
    }
  }

  private void hangUp(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // It is closed either way.
    }
  }
}
