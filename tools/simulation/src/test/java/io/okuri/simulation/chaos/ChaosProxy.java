package io.okuri.simulation.chaos;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** A loopback relay that breaks, at random, some of the stretches of bytes that pass through it. */
final class ChaosProxy implements AutoCloseable {
  enum Harm {
    /** The bytes arrive late. */
    DELAY,
    /** The connection is closed, and the bytes never arrive. */
    DROP,
    /** The connection is closed after half of them. */
    CUT,
    /** Their sender's side is closed, and they arrive later all the same. */
    DELIVER_AFTER_HANGING_UP
  }

  private static final double RATE = 0.03;

  private final Supplier<URI> server;
  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final Map<Harm, Integer> done = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  ChaosProxy(Supplier<URI> server) throws IOException {
    this.server = server;
    this.listener = new ServerSocket(0, 256, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
    threads.execute(this::acceptUntilClosed);
  }

  URI endpoint() {
    return URI.create("http://127.0.0.1:" + listener.getLocalPort());
  }

  Map<Harm, Integer> harmDone() {
    return new TreeMap<>(done);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private void acceptUntilClosed() {
    while (!listener.isClosed()) {
      try {
        Socket client = listener.accept();
        threads.execute(() -> serve(client));
      } catch (IOException closed) {
        return;
      }
    }
  }

  private void serve(Socket client) {
    URI target = server.get();
    sockets.add(client);
    try (client;
        Socket upstream = new Socket(target.getHost(), target.getPort())) {
      client.setTcpNoDelay(true);
      upstream.setTcpNoDelay(true);
      threads.execute(() -> relay(upstream, client));
      relay(client, upstream);
    } catch (IOException serverIsDown) {
      // The client sees its connection closed.
    } finally {
      sockets.remove(client);
    }
  }

  private void relay(Socket from, Socket to) {
    byte[] buffer = new byte[1 << 16];
    try (from;
        to) {
      for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
        if (ThreadLocalRandom.current().nextDouble() >= RATE) {
          to.getOutputStream().write(buffer, 0, length);
        } else if (!harm(from, to.getOutputStream(), Arrays.copyOf(buffer, length))) {
          return;
        }
      }
    } catch (IOException hungUp) {
      // Closing both sides passes that on.
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  /** Says whether the connection goes on. */
  private boolean harm(Socket from, OutputStream to, byte[] bytes)
      throws IOException, InterruptedException {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    Harm harm = Harm.values()[random.nextInt(Harm.values().length)];
    done.merge(harm, 1, Integer::sum);
    switch (harm) {
      case DELAY -> {
        Thread.sleep(random.nextInt(600));
        to.write(bytes);
      }
      case DROP -> {}
      case CUT -> to.write(bytes, 0, bytes.length / 2);
      case DELIVER_AFTER_HANGING_UP -> {
        from.close();
        Thread.sleep(random.nextInt(600));
        to.write(bytes);
        // A server abandons a request whose connection has gone.
        Thread.sleep(200);
      }
    }
    return harm == Harm.DELAY;
  }
}
