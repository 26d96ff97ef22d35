package io.okuri.engine.fleet;

import io.okuri.engine.context.ByteQuota;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.manifest.CoordinatorRecord;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.transport.PeerNetwork;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One term of this node as the coordinator: the connections to it, and the memory that they share.
 */
final class Coordinator {
  /** Bounds the requests that are being served. Past it they are declined, and go to the bucket. */
  private static final long MAX_BYTES = 64 << 20;

  private static final int MAX_SESSIONS = 8192;

  private final NodeContext node;
  private final CoordinatorRecord record;
  private final PeerObjects objects;
  private final ServedQueue.Directory queues;
  private final Runnable onDeparture;
  private final CoalescingTimer tick;
  private final Set<PeerSession> sessions = new LinkedHashSet<>();
  private final ByteQuota memory = new ByteQuota(() -> MAX_BYTES);
  private final MonotonicTime since;
  private @Nullable CompletableFuture<Void> handedOver;

  /** {@code onDeparture} hears of each admitted node that has gone. */
  Coordinator(
      NodeContext node,
      CoordinatorRecord record,
      PeerObjects objects,
      ServedQueue.Directory queues,
      Runnable onDeparture) {
    this.node = node;
    this.record = record;
    this.objects = objects;
    this.queues = queues;
    this.onDeparture = onDeparture;
    this.tick = new CoalescingTimer(node.loop(), this::tick);
    this.since = node.loop().now();
  }

  static PeerNetwork.Receiver refuse(PeerNetwork.Connection connection) {
    connection.close();
    return new PeerNetwork.Receiver() {
      @Override
      public void onFrame(byte[] frame) {}

      @Override
      public void onClosed(String reason) {}
    };
  }

  CoordinatorRecord record() {
    return record;
  }

  boolean hasServedFor(Duration time) {
    return node.loop().hasPassed(since.plus(time))
        && sessions.stream().anyMatch(PeerSession::isAdmitted);
  }

  PeerNetwork.Receiver accept(PeerNetwork.Connection connection) {
    if (handedOver != null || sessions.size() == MAX_SESSIONS) {
      return refuse(connection);
    }
    PeerSession session =
        new PeerSession(
            node,
            record,
            objects,
            connection,
            new PeerRequests(connection, queues, memory),
            this::closed);
    sessions.add(session);
    tick.runBy(node.loop().now().plus(CoordinatorConnection.PING_INTERVAL));
    return session;
  }

  /** Admits nobody more, and asks its nodes to find a successor. Completes once all have gone. */
  CompletableFuture<Void> handOver() {
    if (sessions.isEmpty()) {
      return Futures.done();
    }
    CompletableFuture<Void> gone = new CompletableFuture<>();
    handedOver = gone;
    List.copyOf(sessions).forEach(PeerSession::announceResignation);
    return gone;
  }

  void close() {
    tick.cancel();
    List.copyOf(sessions).forEach(PeerSession::close);
  }

  private void closed(PeerSession session) {
    sessions.remove(session);
    if (session.isAdmitted()) {
      onDeparture.run();
    }
    if (handedOver != null && sessions.isEmpty()) {
      handedOver.complete(null);
    }
  }

  private void tick() {
    List.copyOf(sessions).forEach(PeerSession::tick);
    if (!sessions.isEmpty()) {
      tick.runBy(node.loop().now().plus(CoordinatorConnection.PING_INTERVAL));
    }
  }
}
