package io.okuri.peers;

import static io.okuri.engine.transport.PeerNetwork.MAX_FRAME_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import io.okuri.engine.transport.PeerNetwork.Endpoint;
import io.okuri.peers.TestNode.End;
import java.lang.management.ManagementFactory;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

final class ClosingTest extends NetworkTestBase {
  private static final Limits HASTY = new Limits(10, NEVER, NEVER, NEVER, SOON);

  @Test
  void whatWasQueuedLeavesThoughTheOtherEndIsStillSending() throws Exception {
    TestNode server = node();
    Pair pair = trusted(node(), server, server.listen());
    for (int i = 0; i < 8; i++) {
      pair.server().connection.send(frame(i, MAX_FRAME_BYTES));
      pair.client().connection.send(frame(i, MAX_FRAME_BYTES));
    }

    pair.server().connection.close();
    pair.server().connection.send(frame(9, 10));

    pair.client().closed.get();
    assertThat(pair.client().frames).hasSize(8).last().isEqualTo(frame(7, MAX_FRAME_BYTES));
  }

  @Test
  void whatWasQueuedWhileConnectingLeavesToo() throws Exception {
    TestNode server = node();
    End near = node().connect(server.listen());

    near.connection.send(frame(1, 10));
    near.connection.close();

    End far = server.accepted.take();
    assertThat(far.closed.get()).isEqualTo("the other end closed the connection");
    assertThat(far.frames).containsExactly(frame(1, 10));
  }

  @Test
  void theEndThatClosesHearsNothingMore() throws Exception {
    TestNode server = node();
    Pair pair = trusted(node(), server, server.listen());
    CompletableFuture<Void> busy = server.stall();
    pair.client().connection.send(frame(1, 10));
    while (server.waiting.get() == 0) {
      Thread.sleep(10);
    }

    pair.server().connection.close();
    pair.client().closed.get();
    busy.complete(null);

    server.drainLoop();
    assertThat(pair.server().frames).isEmpty();
    assertThat(pair.server().closed).isNotDone();
  }

  @Test
  void aConnectionToASilentPortCanBeGivenUp() throws Exception {
    ServerSocket silent = closing(new ServerSocket(0, 1, TestNode.loopback()));
    TestNode client = node(HASTY);
    End end = client.connect(new Endpoint(silent.getLocalPort(), ""));
    end.connection.send(frame(1, 10));

    try (Socket socket = silent.accept()) {
      end.connection.close();
      awaitHangUp(socket);
    }

    client.drainLoop();
    assertThat(end.closed).isNotDone();
  }

  @Test
  void closingTheNetworkSendsWhatWasQueuedAndClosesThePort() throws Exception {
    TestNode server = node();
    TestNode client = node();
    Endpoint endpoint = server.listen();
    Pair pair = trusted(client, server, endpoint);

    pair.server().connection.send(frame(1, MAX_FRAME_BYTES));
    server.network.close();

    pair.client().closed.get();
    assertThat(pair.client().frames).containsExactly(frame(1, MAX_FRAME_BYTES));
    assertThat(client.connect(endpoint).closed.get()).containsIgnoringCase("refused");
    assertThat(pair.server().closed).isNotDone();
  }

  @Test
  void aFrozenPeerDoesNotHoldUpTheClose() throws Exception {
    TestNode server = node(HASTY);
    Socket frozen = tlsSocket(server.listen());
    End end = server.accepted.take();
    for (int i = 0; i < 24; i++) {
      end.connection.send(new byte[MAX_FRAME_BYTES]);
    }

    server.network.close();

    awaitHangUp(frozen);
    end.connection.send(frame(1, 10));
    end.connection.trust();
    end.connection.close();
    assertThat(end.closed).isNotDone();
  }

  @Test
  void aNetworkHasOneDaemonForItsSocketsAndLeavesNoThread() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Set<Thread> started;
    try (TestNode node = new TestNode(PATIENT, host -> TestNode.loopback())) {
      Endpoint endpoint = node.listen();
      assertWorks(trusted(node, node, endpoint));
      node.connect("self.invalid", endpoint);
      node.accepted.take();
      started = new HashSet<>(Thread.getAllStackTraces().keySet());
    }
    started.removeAll(before);

    assertThat(started)
        .filteredOn(thread -> thread.getName().startsWith("okuri-"))
        .allMatch(Thread::isDaemon)
        .map(Thread::getName)
        .containsExactlyInAnyOrder("okuri-peers-1", "okuri-resolver-1");
    started.addAll(Thread.getAllStackTraces().keySet());
    started.removeAll(before);
    for (Thread thread : started) {
      thread.join();
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void reopeningLeavesNoFileDescriptor() throws Exception {
    UnixOperatingSystemMXBean system =
        (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    useOnce(); // It opens the jars.
    long before = system.getOpenFileDescriptorCount();

    for (int i = 0; i < 20; i++) {
      useOnce();
      new TestNode(PATIENT).close();
    }

    assertThat(system.getOpenFileDescriptorCount()).isLessThan(before + 10);
  }

  private static void useOnce() throws Exception {
    try (TestNode node = new TestNode(PATIENT)) {
      assertWorks(trusted(node, node, node.listen()));
    }
  }
}
