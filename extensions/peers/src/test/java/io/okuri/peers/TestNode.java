package io.okuri.peers;

import io.okuri.engine.transport.PeerNetwork;
import io.okuri.engine.transport.PeerNetwork.Connection;
import io.okuri.engine.transport.PeerNetwork.Endpoint;
import io.okuri.engine.transport.PeerNetwork.Receiver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

/** A network with a loop of its own, which records what it hears. */
final class TestNode implements AutoCloseable {
  static final String HOST = "127.0.0.1";
  static final String LOOP_THREAD = "test-loop";

  /** One end of a connection, and what it has heard. */
  static final class End implements Receiver {
    final BlockingQueue<byte[]> frames = new LinkedBlockingQueue<>();
    final CompletableFuture<String> closed = new CompletableFuture<>();
    private final List<String> faults;
    volatile Connection connection;

    private End(List<String> faults) {
      this.faults = faults;
    }

    @Override
    public void onFrame(byte[] frame) {
      checkCall();
      frames.add(frame);
    }

    @Override
    public void onClosed(String reason) {
      checkCall();
      closed.complete(reason);
    }

    private void checkCall() {
      if (closed.isDone()) {
        faults.add("a call came after onClosed");
      }
      if (!Thread.currentThread().getName().equals(LOOP_THREAD)) {
        faults.add("a call came on " + Thread.currentThread().getName());
      }
    }
  }

  final PeerNetwork network;
  final BlockingQueue<End> accepted = new LinkedBlockingQueue<>();

  /** How many callbacks wait for the loop. */
  final AtomicInteger waiting = new AtomicInteger();

  private final List<String> faults = new CopyOnWriteArrayList<>();
  private final ExecutorService loop =
      Executors.newSingleThreadExecutor(task -> new Thread(task, LOOP_THREAD));

  /** It knows no name, so nothing is looked up. */
  TestNode(Limits limits) {
    this(
        limits,
        host -> {
          throw new UnknownHostException(host);
        });
  }

  TestNode(Limits limits, NetworkThreads.NameService names) {
    network = new NettyNetwork(this::post, limits, names);
  }

  static InetAddress loopback() throws UnknownHostException {
    return InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
  }

  Endpoint listen() {
    return network.listen(
        InetSocketAddress.createUnresolved(HOST, 0),
        connection -> {
          End end = new End(faults);
          end.checkCall();
          end.connection = connection;
          accepted.add(end);
          return end;
        });
  }

  End connect(Endpoint to) {
    return connect(HOST, to);
  }

  End connect(String host, Endpoint to) {
    End end = new End(faults);
    end.connection =
        network.connect(InetSocketAddress.createUnresolved(host, to.port()), to.fingerprint(), end);
    return end;
  }

  /** Holds the loop up until the result is completed. */
  CompletableFuture<Void> stall() {
    CompletableFuture<Void> release = new CompletableFuture<>();
    loop.execute(release::join);
    return release;
  }

  /** Waits until the loop has run all that it was given. */
  void drainLoop() {
    CompletableFuture.runAsync(() -> {}, loop).join();
  }

  @Override
  public void close() {
    network.close();
    loop.shutdownNow();
    if (!faults.isEmpty()) {
      throw new AssertionError(faults);
    }
  }

  private void post(Runnable callback) {
    waiting.incrementAndGet();
    try {
      loop.execute(
          () -> {
            waiting.decrementAndGet();
            try {
              callback.run();
            } catch (RuntimeException e) {
              faults.add(e.toString());
            }
          });
    } catch (RejectedExecutionException closed) {
      // As the engine's loop does, it drops them.
    }
  }
}
