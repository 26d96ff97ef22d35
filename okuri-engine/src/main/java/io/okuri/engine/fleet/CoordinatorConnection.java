package io.okuri.engine.fleet;

import io.okuri.Durations;
import io.okuri.OkuriException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.context.Uplink;
import io.okuri.engine.manifest.CoordinatorRecord;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.Futures;
import io.okuri.engine.transport.PeerNetwork;
import io.okuri.engine.wire.PeerCodec;
import io.okuri.engine.wire.PeerMessage;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;

/**
 * A node's connection to its coordinator: its admission, and the pings that check it from then on.
 */
final class CoordinatorConnection implements PeerNetwork.Receiver, Uplink.Link {
  static final Duration PING_INTERVAL = Duration.ofMillis(750);

  /**
   * Silence is counted in pings and not in time, so that a node's own pause is not held against
   * another.
   */
  static final int SILENT_PINGS = 4;

  /**
   * The coordinator stamps this node's claims and delays, and must not become a wrong clock for
   * all.
   */
  private static final Duration MAX_SKEW = Duration.ofSeconds(2);

  /** Why it ended. */
  enum Ending {
    /** The coordinator could not be reached, or has gone silent. */
    UNREACHABLE,
    /** It was in use, and was closed. */
    BROKEN,
    /** The coordinator answers pings, and does not get its commits done. */
    STALLED,
    /** The coordinator is there, but this node cannot use it. */
    UNUSABLE
  }

  /** Hears what becomes of it. */
  interface Owner {
    void admitted(CoordinatorConnection connection);

    void resigned();

    void ended(Ending ending, String reason);
  }

  private final NodeContext node;
  private final PeerObjects objects;
  private final CoordinatorRecord coordinator;
  private final Owner owner;
  private final PeerNetwork.Connection connection;
  private final CoalescingTimer ping;
  private final Instant openedAt;
  private int silentPings;
  private boolean challenged;
  private boolean admitted;
  private boolean closed;

  CoordinatorConnection(
      NodeContext node,
      PeerNetwork network,
      PeerObjects objects,
      CoordinatorRecord coordinator,
      Owner owner) {
    this.node = node;
    this.objects = objects;
    this.coordinator = coordinator;
    this.owner = owner;
    this.openedAt = node.ports().now();
    this.ping = new CoalescingTimer(node.loop(), this::ping);
    this.connection =
        network.connect(
            InetSocketAddress.createUnresolved(coordinator.host(), coordinator.port()),
            coordinator.fingerprint(),
            this);
    send(new PeerMessage.Hello(PeerMessage.VERSION, coordinator.secret()));
    ping.runBy(node.loop().now().plus(PING_INTERVAL));
  }

  @Override
  public void send(PeerMessage message) {
    connection.send(PeerCodec.encode(message));
  }

  @Override
  public void stalled(String reason) {
    // One that has also missed its last pings has more likely stopped than met a slow store.
    end(silentPings > 2 ? Ending.UNREACHABLE : Ending.STALLED, reason);
  }

  @Override
  public void onFrame(byte[] frame) {
    if (closed) {
      return;
    }
    silentPings = 0;
    PeerMessage message;
    try {
      message = PeerCodec.decode(frame);
    } catch (OkuriException malformed) {
      end(Ending.UNUSABLE, String.valueOf(malformed.getMessage()));
      return;
    }
    if (admitted && message instanceof PeerMessage.Reply reply) {
      node.uplink().answer(reply);
    } else if (admitted && message instanceof PeerMessage.Resigned) {
      owner.resigned();
    } else if (message instanceof PeerMessage.Pong pong) {
      checkClock(pong.pingClock(), pong.clock());
    } else if (!challenged && message instanceof PeerMessage.Challenge challenge) {
      challenged = true;
      prove(challenge);
    } else if (challenged && !admitted && message instanceof PeerMessage.Welcome) {
      admitted = true;
      owner.admitted(this);
    } else {
      end(
          Ending.UNUSABLE,
          message instanceof PeerMessage.Declined declined
              ? declined.reason()
              : "it broke the protocol");
    }
  }

  @Override
  public void onClosed(String reason) {
    end(admitted ? Ending.BROKEN : Ending.UNREACHABLE, reason);
  }

  void close() {
    closed = true;
    ping.cancel();
    connection.close();
  }

  private void prove(PeerMessage.Challenge challenge) {
    checkClock(openedAt, challenge.clock());
    if (!closed) {
      Futures.when(
          objects.prove(coordinator, challenge.proof()),
          proved -> send(new PeerMessage.Proved()),
          failure ->
              end(
                  Ending.UNUSABLE,
                  "this node cannot show that it may write to the bucket: "
                      + failure.getMessage()));
    }
  }

  /** The coordinator read its clock at some moment between the asking and now. */
  private void checkClock(Instant askedAt, Instant theirs) {
    Instant now = node.ports().now();
    if (theirs.isBefore(askedAt.minus(MAX_SKEW)) || theirs.isAfter(now.plus(MAX_SKEW))) {
      end(
          Ending.UNUSABLE,
          "its clock and this node's are more than " + Durations.format(MAX_SKEW) + " apart");
    }
  }

  private void ping() {
    // A process's first handshake loads a good deal of code, at either end.
    if (silentPings++ == (challenged ? SILENT_PINGS : 2 * SILENT_PINGS)) {
      end(Ending.UNREACHABLE, "it does not answer");
      return;
    }
    if (challenged) {
      send(new PeerMessage.Ping(node.ports().now()));
    }
    ping.runBy(node.loop().now().plus(PING_INTERVAL));
  }

  private void end(Ending ending, String reason) {
    if (!closed) {
      close();
      owner.ended(ending, reason);
    }
  }
}
