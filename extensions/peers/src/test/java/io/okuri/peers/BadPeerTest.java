package io.okuri.peers;

import static io.okuri.engine.transport.PeerNetwork.MAX_FRAME_BYTES;
import static io.okuri.engine.transport.PeerNetwork.MAX_UNTRUSTED_FRAME_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.engine.transport.PeerNetwork.Endpoint;
import io.okuri.peers.TestNode.End;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.util.Random;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Most tests end by showing that a good connection, which was there all along, still works. */
final class BadPeerTest extends NetworkTestBase {
  private TestNode server;
  private Endpoint endpoint;
  private Pair bystander;

  private void listen(Limits limits) throws Exception {
    server = node(limits);
    endpoint = server.listen();
    bystander = trusted(node(), server, endpoint);
  }

  @AfterEach
  void nobodyElseIsAffected() throws Exception {
    if (bystander != null) {
      assertThat(bystander.server().closed).isNotDone();
      assertWorks(bystander);
    }
  }

  @Test
  void garbageInPlaceOfAHandshakeNeverReachesTheNode() throws Exception {
    listen(PATIENT);
    for (int seed = 0; seed < 100; seed++) {
      byte[] garbage = frame(seed, 40);
      if (seed % 2 == 0) {
        System.arraycopy(new byte[] {22, 3, 3, 0, 35, 1, 0, 0, 31}, 0, garbage, 0, 9);
      } else {
        garbage[0] = 'G';
        garbage[1] = 'E';
        garbage[2] = 'T';
        garbage[3] = ' ';
        garbage[4] = '/';
      }
      try (Socket socket = plainSocket(endpoint)) {
        socket.getOutputStream().write(garbage);
        awaitHangUp(socket);
      }
    }

    server.drainLoop();
    assertThat(server.accepted).isEmpty();
  }

  @Test
  void randomFramesInRandomPiecesArriveUpToTheFirstBadLength() throws Exception {
    listen(PATIENT);
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      OutputStream out = tlsSocket(endpoint).getOutputStream();
      End end = server.accepted.take();
      for (int left = random.nextInt(10); left > 0; left--) {
        byte[] frame = frame(random.nextInt(), random.nextInt(MAX_UNTRUSTED_FRAME_BYTES + 1));
        byte[] wire = onTheWire(frame);
        int cut = random.nextInt(wire.length);
        out.write(wire, 0, cut);
        out.write(wire, cut, wire.length - cut);
        assertThat(end.frames.take()).isEqualTo(frame);
      }
      out.write(header(random.nextInt() | 1 << 11));

      assertThat(end.closed.get()).contains("over the limit");
      assertThat(end.frames).isEmpty();
    }
  }

  @Test
  void olderTlsIsRefused() throws Exception {
    listen(PATIENT);
    SSLSocket socket = unstartedTlsSocket(endpoint);
    socket.setEnabledProtocols(new String[] {"TLSv1.2"});

    assertThatThrownBy(socket::startHandshake).isInstanceOf(IOException.class);
  }

  @Test
  void aStrangersFramesAreSmall() throws Exception {
    listen(PATIENT);
    OutputStream out = tlsSocket(endpoint).getOutputStream();
    End end = server.accepted.take();

    out.write(onTheWire(new byte[MAX_UNTRUSTED_FRAME_BYTES]));
    assertThat(end.frames.take()).hasSize(MAX_UNTRUSTED_FRAME_BYTES);
    out.write(header(MAX_UNTRUSTED_FRAME_BYTES + 1));
    assertThat(end.closed.get()).isEqualTo("a frame of 1025 bytes is over the limit of 1024");
  }

  @ParameterizedTest
  @ValueSource(ints = {MAX_FRAME_BYTES + 1, Integer.MAX_VALUE, Integer.MIN_VALUE, -1})
  void anOversizedFrameIsRefusedAtItsHeader(int length) throws Exception {
    listen(PATIENT);
    SSLSocket socket = tlsSocket(endpoint);
    End end = trust(socket);

    socket.getOutputStream().write(header(length));

    assertThat(end.closed.get()).contains("over the limit of " + MAX_FRAME_BYTES);
    awaitHangUp(socket);
  }

  @Test
  void aStrangerCannotFloodWithSmallFrames() throws Exception {
    listen(PATIENT);
    End near = node().connect(endpoint);
    for (int i = 0; i < 100; i++) {
      near.connection.send(new byte[MAX_UNTRUSTED_FRAME_BYTES]);
    }

    End far = server.accepted.take();
    assertThat(far.closed.get()).contains("sent too much");
    assertThat(far.frames).hasSizeLessThan(Limits.STRANGER_BYTES / MAX_UNTRUSTED_FRAME_BYTES);
  }

  @Test
  void aHandshakeThatNeverComesIsCutOff() throws Exception {
    server = node(new Limits(10, SOON, NEVER, NEVER, NEVER));

    awaitHangUp(plainSocket(server.listen()));

    server.drainLoop();
    assertThat(server.accepted).isEmpty();
  }

  @Test
  void aConnectionThatIsNeverTrustedIsCutOff() throws Exception {
    server = node(new Limits(10, NEVER, SOON, NEVER, NEVER));

    assertThat(plainSocket(server.listen()).getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void aFrameThatTricklesIsCutOff() throws Exception {
    listen(new Limits(10, NEVER, NEVER, SOON, NEVER));
    SSLSocket socket = tlsSocket(endpoint);
    End end = trust(socket);

    assertThatThrownBy(
            () -> {
              socket.getOutputStream().write(header(MAX_FRAME_BYTES));
              while (true) {
                socket.getOutputStream().write(0);
                Thread.sleep(10);
              }
            })
        .isInstanceOf(IOException.class);
    assertThat(end.closed.get()).isEqualTo("a frame took over 200ms to arrive");
  }

  @Test
  void idleStrangersMakeWayForANewNode() throws Exception {
    listen(new Limits(2, NEVER, NEVER, NEVER, NEVER));
    tlsSocket(endpoint);
    End oldest = server.accepted.take();
    tlsSocket(endpoint);
    End newer = server.accepted.take();

    assertWorks(trusted(node(), server, endpoint));

    assertThat(oldest.closed.get()).contains("too many connections");
    assertThat(newer.closed).isNotDone();
  }

  private End trust(SSLSocket socket) throws Exception {
    End end = server.accepted.take();
    end.connection.trust();
    end.connection.send(new byte[0]);
    assertThat(socket.getInputStream().readNBytes(4)).isEqualTo(header(0));
    return end;
  }
}
