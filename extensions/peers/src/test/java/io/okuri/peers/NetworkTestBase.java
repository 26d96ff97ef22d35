package io.okuri.peers;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.engine.transport.PeerNetwork.Endpoint;
import io.okuri.peers.TestNode.End;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** Real sockets on 127.0.0.1. No deadline passes unless a test shortens it. */
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class NetworkTestBase {
  static final Duration NEVER = Duration.ofHours(1);
  static final Duration SOON = Duration.ofMillis(200);
  static final Limits PATIENT = new Limits(1000, NEVER, NEVER, NEVER, NEVER);

  /** Both ends of a connection. */
  record Pair(End client, End server) {}

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @AfterEach
  final void closeNewestFirst() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  final <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  final TestNode node() {
    return node(PATIENT);
  }

  final TestNode node(Limits limits) {
    return closing(new TestNode(limits));
  }

  /** Connects, and has the server trust the client and tell it so. */
  static Pair trusted(TestNode client, TestNode server, Endpoint endpoint) throws Exception {
    End near = client.connect(endpoint);
    End far = server.accepted.take();
    far.connection.trust();
    far.connection.send(new byte[0]);
    assertThat(near.frames.take()).isEmpty();
    return new Pair(near, far);
  }

  static void assertWorks(Pair pair) throws InterruptedException {
    pair.client.connection.send(frame(7, 100));
    assertThat(pair.server.frames.take()).isEqualTo(frame(7, 100));
    pair.server.connection.send(frame(8, 100));
    assertThat(pair.client.frames.take()).isEqualTo(frame(8, 100));
  }

  final Socket plainSocket(Endpoint to) throws IOException {
    return closing(new Socket(TestNode.loopback(), to.port()));
  }

  /** A client that has done its handshake, and then does only what the test makes it. */
  final SSLSocket tlsSocket(Endpoint to) throws Exception {
    SSLSocket socket = unstartedTlsSocket(to);
    socket.startHandshake();
    return socket;
  }

  final SSLSocket unstartedTlsSocket(Endpoint to) throws Exception {
    return closing(
        (SSLSocket)
            new PinnedKey(to.fingerprint())
                .newContext()
                .getSocketFactory()
                .createSocket(plainSocket(to), TestNode.HOST, to.port(), true));
  }

  /** Returns once the other end has closed or reset it. */
  static void awaitHangUp(Socket socket) {
    try {
      socket.getInputStream().readAllBytes();
    } catch (IOException reset) {
      // That is a hang-up too.
    }
  }

  static byte[] frame(int seed, int length) {
    byte[] frame = new byte[length];
    new Random(seed).nextBytes(frame);
    return frame;
  }

  static byte[] header(int length) {
    return ByteBuffer.allocate(4).putInt(length).array();
  }

  static byte[] onTheWire(byte[] frame) {
    return ByteBuffer.allocate(4 + frame.length).putInt(frame.length).put(frame).array();
  }
}
