package io.okuri.engine.fleet;

import io.okuri.OkuriException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.manifest.CoordinatorRecord;
import io.okuri.engine.port.Futures;
import io.okuri.engine.transport.PeerNetwork;
import io.okuri.engine.wire.PeerCodec;
import io.okuri.engine.wire.PeerMessage;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * One connection to this coordinator. Its node is admitted once it has created an object whose name
 * the coordinator chose, which takes write access to the prefix. Anything unexpected closes it.
 */
final class PeerSession implements PeerNetwork.Receiver {
  /** How many ticks a node has for its admission, however much it says meanwhile. */
  private static final int ADMISSION_TICKS = 16;

  private enum State {
    NEW,
    CHALLENGED,
    CHECKING,
    ADMITTED
  }

  private final NodeContext node;
  private final CoordinatorRecord record;
  private final PeerObjects objects;
  private final PeerNetwork.Connection connection;
  private final PeerRequests requests;
  private final Consumer<PeerSession> onClosed;
  private final UUID proof;
  private State state = State.NEW;
  private int ticks;
  private int silentTicks;
  private boolean closed;

  PeerSession(
      NodeContext node,
      CoordinatorRecord record,
      PeerObjects objects,
      PeerNetwork.Connection connection,
      PeerRequests requests,
      Consumer<PeerSession> onClosed) {
    this.node = node;
    this.record = record;
    this.objects = objects;
    this.connection = connection;
    this.requests = requests;
    this.onClosed = onClosed;
    this.proof = node.ports().newId();
  }

  boolean isAdmitted() {
    return state == State.ADMITTED;
  }

  @Override
  public void onFrame(byte[] frame) {
    if (closed) {
      return;
    }
    silentTicks = 0;
    PeerMessage message;
    try {
      message = PeerCodec.decode(frame);
    } catch (OkuriException malformed) {
      close();
      return;
    }
    if (state != State.NEW && message instanceof PeerMessage.Ping ping) {
      send(new PeerMessage.Pong(ping.clock(), node.ports().now()));
    } else if (state == State.NEW && message instanceof PeerMessage.Hello hello) {
      greet(hello);
    } else if (state == State.CHALLENGED && message instanceof PeerMessage.Proved) {
      checkProof();
    } else if (state != State.ADMITTED || !requests.serve(message, frame.length)) {
      close();
    }
  }

  @Override
  public void onClosed(String reason) {
    close();
  }

  /** A node that has gone silent, or does not read, must not go on being granted messages. */
  void tick() {
    if (silentTicks++ > CoordinatorConnection.SILENT_PINGS
        || (!isAdmitted() && ticks++ == ADMISSION_TICKS)) {
      close();
    }
  }

  void announceResignation() {
    if (isAdmitted()) {
      send(new PeerMessage.Resigned());
    } else {
      close();
    }
  }

  void close() {
    if (!closed) {
      closed = true;
      connection.close();
      requests.close();
      if (state == State.CHALLENGED) {
        objects.discard(record, proof);
      }
      onClosed.accept(this);
    }
  }

  private void greet(PeerMessage.Hello hello) {
    // Compared in constant time.
    UUID secret = record.secret();
    if (((hello.secret().getMostSignificantBits() ^ secret.getMostSignificantBits())
            | (hello.secret().getLeastSignificantBits() ^ secret.getLeastSignificantBits()))
        != 0) {
      close();
    } else if (hello.version() != PeerMessage.VERSION) {
      decline(
          "it has version %d of the protocol, and this node has %d"
              .formatted(PeerMessage.VERSION, hello.version()));
    } else {
      state = State.CHALLENGED;
      send(new PeerMessage.Challenge(proof, node.ports().now()));
    }
  }

  /** If the store cannot be asked, this node is no use as a coordinator, and says nothing. */
  private void checkProof() {
    state = State.CHECKING;
    Futures.when(
        objects.isProved(record, proof),
        proved -> {
          if (!proved) {
            decline("it found no proof that this node may write to the same bucket and prefix");
            return;
          }
          objects.discard(record, proof);
          if (!closed) {
            state = State.ADMITTED;
            connection.trust();
            send(new PeerMessage.Welcome());
          }
        },
        failure -> close());
  }

  private void decline(String reason) {
    send(new PeerMessage.Declined(0, false, reason));
    close();
  }

  private void send(PeerMessage message) {
    connection.send(PeerCodec.encode(message));
  }
}
