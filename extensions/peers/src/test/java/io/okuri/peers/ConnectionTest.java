package io.okuri.peers;

import static io.okuri.engine.transport.PeerNetwork.MAX_FRAME_BYTES;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.OkuriException;
import io.okuri.engine.transport.PeerNetwork;
import io.okuri.engine.transport.PeerNetwork.Endpoint;
import io.okuri.peers.TestNode.End;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;

final class ConnectionTest extends NetworkTestBase {
  private final TestNode server = node();
  private final Endpoint endpoint = server.listen();
  private final TestNode client = node();

  @Test
  void theProviderIsAService() {
    assertThat(ServiceLoader.load(PeerNetwork.Provider.class))
        .singleElement()
        .isInstanceOf(NettyNetworkProvider.class);
  }

  @Test
  void framesOfEverySizeArriveWholeAndInOrderBothWays() throws Exception {
    Pair pair = trusted(client, server, endpoint);
    List<Integer> sizes = List.of(0, 1, 3, 4, 1024, 1025, 16_380, 16_384, 70_000, MAX_FRAME_BYTES);
    List<byte[]> frames =
        IntStream.range(0, 2000).mapToObj(i -> frame(i, i < 30 ? sizes.get(i % 10) : i)).toList();

    frames.forEach(pair.client().connection::send);
    frames.forEach(pair.server().connection::send);

    for (byte[] frame : frames) {
      assertThat(pair.server().frames.take()).isEqualTo(frame);
      assertThat(pair.client().frames.take()).isEqualTo(frame);
    }
  }

  @Test
  void aFrameMayComeAByteAtATime() throws Exception {
    SSLSocket socket = tlsSocket(endpoint);
    for (byte next : onTheWire(frame(1, 20))) {
      socket.getOutputStream().write(next);
    }

    assertThat(server.accepted.take().frames.take()).isEqualTo(frame(1, 20));
    assertThat(socket.getSession().getProtocol()).isEqualTo("TLSv1.3");
  }

  @Test
  void manyNodesShareAListener() throws Exception {
    List<End> ends = IntStream.range(0, 50).mapToObj(i -> client.connect(endpoint)).toList();
    for (int i = 0; i < ends.size(); i++) {
      ends.get(i).connection.send(frame(i, 32));
    }
    for (int i = 0; i < ends.size(); i++) {
      End far = server.accepted.take();
      far.connection.send(far.frames.take());
    }

    for (int i = 0; i < ends.size(); i++) {
      assertThat(ends.get(i).frames.take()).isEqualTo(frame(i, 32));
    }
  }

  @Test
  void nothingIsSentToANodeWithAnotherKey() throws Exception {
    Endpoint other = node().listen();
    End end = client.connect(new Endpoint(endpoint.port(), other.fingerprint()));
    end.connection.send(frame(1, 10));

    assertThat(end.closed.get()).contains("another fingerprint");
    assertThat(other.fingerprint()).matches("[0-9a-f]{64}");
    assertWorks(trusted(client, server, endpoint));
    assertThat(server.accepted).isEmpty();
  }

  @Test
  void aServerThatDoesNotSpeakTlsGetsNoFrameAndIsNotQuoted() throws Exception {
    ServerSocket web = closing(new ServerSocket(0, 1, TestNode.loopback()));
    End end = client.connect(new Endpoint(web.getLocalPort(), endpoint.fingerprint()));
    end.connection.send("a private body".getBytes(ISO_8859_1));

    try (Socket socket = web.accept()) {
      socket.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(ISO_8859_1));
      assertThat(new String(socket.getInputStream().readAllBytes(), ISO_8859_1))
          .doesNotContain("private");
    }
    assertThat(end.closed.get()).isEqualTo("the other end does not speak TLS");
  }

  @Test
  void aClosedPortIsReported() throws Exception {
    Socket holder = closing(new Socket());
    holder.bind(new InetSocketAddress(TestNode.loopback(), 0));

    assertThat(client.connect(new Endpoint(holder.getLocalPort(), "")).closed.get())
        .containsIgnoringCase("refused");
  }

  @Test
  void anUnknownHostIsReported() throws Exception {
    assertThat(client.connect("nowhere.invalid", endpoint).closed.get())
        .isEqualTo("unknown host nowhere.invalid");
  }

  @Test
  void aSlowLookUpHoldsUpNeitherTheCallerNorOtherConnections() throws Exception {
    CompletableFuture<Void> answered = new CompletableFuture<>();
    TestNode named =
        closing(
            new TestNode(
                PATIENT,
                host -> {
                  answered.join();
                  return TestNode.loopback();
                }));

    named.connect("coordinator.invalid", endpoint).connection.send(frame(1, 10));
    assertWorks(trusted(named, server, endpoint));
    answered.complete(null);

    assertThat(server.accepted.take().frames.take()).isEqualTo(frame(1, 10));
  }

  @Test
  void anAddressThatCannotBeBoundIsNamed() {
    InetSocketAddress taken = InetSocketAddress.createUnresolved(TestNode.HOST, endpoint.port());
    InetSocketAddress unknown = InetSocketAddress.createUnresolved("nowhere.invalid", 7411);

    assertThatThrownBy(() -> client.network.listen(taken, connection -> null))
        .isInstanceOf(OkuriException.class)
        .hasMessageContainingAll("cannot listen", "127.0.0.1:" + endpoint.port(), "in use");
    assertThatThrownBy(() -> client.network.listen(unknown, connection -> null))
        .isInstanceOf(OkuriException.class)
        .hasMessageContainingAll("nowhere.invalid:7411", "unknown host");
  }

  @Test
  void aFrameThatIsTooLongToSendClosesTheConnection() throws Exception {
    Pair pair = trusted(client, server, endpoint);
    pair.client().connection.send(new byte[MAX_FRAME_BYTES + 1]);
    pair.client().connection.send(frame(1, 10));

    assertThat(pair.client().closed.get()).contains("too long to send");
    pair.server().closed.get();
    assertThat(pair.server().frames).isEmpty();
  }
}
