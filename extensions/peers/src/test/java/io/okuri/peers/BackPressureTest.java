package io.okuri.peers;

import static io.okuri.engine.transport.PeerNetwork.MAX_FRAME_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.engine.transport.PeerNetwork.Connection;
import io.okuri.engine.transport.PeerNetwork.Endpoint;
import io.okuri.peers.TestNode.End;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;

final class BackPressureTest extends NetworkTestBase {
  /** More than the kernel's buffers take, and less than a connection's. */
  private static final int FLOOD_FRAMES = 24;

  private final TestNode server = node();
  private final Endpoint endpoint = server.listen();
  private final TestNode client = node();

  @Test
  void aBusyLoopStopsTheReadingAndLosesNothing() throws Exception {
    Pair pair = trusted(client, server, endpoint);
    CompletableFuture<Void> busy = server.stall();

    flood(pair.client().connection);
    while (server.waiting.get() == 0) {
      Thread.sleep(10);
    }
    Thread.sleep(500); // Time in which a network without a limit would read on.
    int readAhead = server.waiting.get();
    boolean backedUp = pair.client().connection.isBackedUp();
    busy.complete(null);

    assertThat(readAhead).isLessThanOrEqualTo(3);
    assertThat(backedUp).isTrue();
    assertFlooded(pair.server());
    assertWorks(pair);
    assertThat(pair.client().connection.isBackedUp()).isFalse();
  }

  @Test
  void aSlowReaderIsNotHeardUntilItCatchesUp() throws Exception {
    SSLSocket socket = tlsSocket(endpoint);
    End slow = server.accepted.take();
    slow.connection.trust();
    flood(slow.connection);
    // This passes through the same thread, so the flood has been written by its end.
    Pair other = trusted(client, server, endpoint);

    socket.getOutputStream().write(onTheWire(frame(1, 10)));
    assertWorks(other);
    assertWorks(other);
    assertThat(slow.connection.isBackedUp()).isTrue();
    assertThat(slow.frames).isEmpty();

    socket.getInputStream().skipNBytes(FLOOD_FRAMES * (4L + MAX_FRAME_BYTES));
    assertThat(slow.frames.take()).isEqualTo(frame(1, 10));
  }

  @Test
  void twoEndsThatAreBothBackedUpDoNotWaitForEachOther() throws Exception {
    Pair pair = trusted(client, server, endpoint);

    flood(pair.client().connection);
    flood(pair.server().connection);

    assertFlooded(pair.client());
    assertFlooded(pair.server());
  }

  @Test
  void whatWaitsForAReaderThatNeverReadsIsBounded() throws Exception {
    tlsSocket(endpoint);
    End deaf = server.accepted.take();

    byte[] frame = new byte[MAX_FRAME_BYTES];
    for (int i = 0; i < 2 * Limits.UNSENT_BYTES / frame.length; i++) {
      deaf.connection.send(frame);
    }

    assertThat(deaf.closed.get()).contains("does not read");
  }

  private static void flood(Connection connection) {
    for (int i = 0; i < FLOOD_FRAMES; i++) {
      connection.send(frame(i, MAX_FRAME_BYTES));
    }
  }

  private static void assertFlooded(End end) throws InterruptedException {
    for (int i = 0; i < FLOOD_FRAMES; i++) {
      assertThat(end.frames.take()).isEqualTo(frame(i, MAX_FRAME_BYTES));
    }
  }
}
