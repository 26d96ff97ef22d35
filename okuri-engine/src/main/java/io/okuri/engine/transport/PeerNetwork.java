package io.okuri.engine.transport;

import java.net.InetSocketAddress;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One node's encrypted connections to others. A connection carries frames whole, in order and at
 * most once, until it closes.
 *
 * <p>Every callback runs on the node's loop, in a later turn than the call that caused it. Only
 * {@link #listen} and {@link #close} may block.
 */
public interface PeerNetwork {
  /** A longer frame closes its connection, without being buffered. */
  int MAX_FRAME_BYTES = 1 << 20;

  /** The same, until an accepted connection is {@linkplain Connection#trust trusted}. */
  int MAX_UNTRUSTED_FRAME_BYTES = 1 << 10;

  /** Found by {@link java.util.ServiceLoader}. */
  interface Provider {
    /**
     * A network that runs its callbacks through {@code loop}, which drops them once the node has
     * closed.
     */
    PeerNetwork open(Consumer<Runnable> loop);
  }

  /**
   * Where a node listens.
   *
   * @param fingerprint of the key that it made for itself, by which others know it
   */
  record Endpoint(int port, String fingerprint) {}

  /** One end of a connection. */
  interface Connection {
    /** Queues a frame, even while still connecting. Does nothing once the connection has closed. */
    void send(byte[] frame);

    /**
     * Whether about a frame's limit of bytes is waiting to leave. An accepted end reads nothing
     * meanwhile.
     */
    boolean isBackedUp();

    /**
     * Lifts the limit on strangers' frames, for those that are sent in answer to a later {@link
     * #send}.
     */
    void trust();

    /**
     * Closes it, after a moment for what is queued to leave. This end's receiver hears nothing
     * more.
     */
    void close();
  }

  /** Hears what comes over one connection. The network reads only a little ahead of it. */
  interface Receiver {
    void onFrame(byte[] frame);

    /**
     * The last call. The connection could not be made, has broken, or was closed by the other end.
     */
    void onClosed(String reason);
  }

  /**
   * Listens until the network is closed. Called once at most, and not on the loop.
   *
   * @param address unresolved
   * @throws io.okuri.OkuriException if the address cannot be bound
   */
  Endpoint listen(InetSocketAddress address, Function<Connection, Receiver> onAccept);

  /**
   * Connects. No frame leaves unless the other end has the key with this fingerprint. The caller
   * decides how long to wait.
   *
   * @param address unresolved
   */
  Connection connect(InetSocketAddress address, String fingerprint, Receiver receiver);

  /**
   * Closes every connection as {@link Connection#close} does, and stops its threads. Not called on
   * the loop.
   */
  void close();
}
