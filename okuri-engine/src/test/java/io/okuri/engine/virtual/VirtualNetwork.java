package io.okuri.engine.virtual;

import static java.util.Objects.requireNonNull;

import io.okuri.engine.fleet.Membership;
import io.okuri.engine.queue.Node;
import io.okuri.engine.transport.PeerNetwork;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Connections between virtual processes. Like TCP's, they delay frames but never reorder them. */
public final class VirtualNetwork {
  private static final int PORT = 7411;

  /** How the network behaves. */
  @FunctionalInterface
  public interface Delays {
    /** How long a frame that leaves now takes. A partition holds it until it heals. */
    Duration of(VirtualProcess from, VirtualProcess to);
  }

  private record Listener(
      VirtualProcess process, Function<PeerNetwork.Connection, PeerNetwork.Receiver> onAccept) {}

  private final EventQueue events;
  private final Delays delays;
  private final Map<String, Listener> listeners = new HashMap<>();
  private final Set<End> open = new LinkedHashSet<>();
  private final Set<VirtualProcess> vanished = new HashSet<>();

  public VirtualNetwork(EventQueue events, Delays delays) {
    this.events = events;
    this.delays = delays;
  }

  /** Has a node join its fleet, at an address that is its process's name. */
  public void join(Node node, VirtualProcess process, boolean listens) {
    PeerNetwork network = of(process);
    Membership membership = node.join(network);
    Optional<Membership.Listening> listening = Optional.empty();
    if (listens) {
      PeerNetwork.Endpoint bound = network.listen(addressOf(process), membership::accept);
      listening =
          Optional.of(new Membership.Listening(process.name(), bound.port(), bound.fingerprint()));
    }
    membership.start(listening);
  }

  public static InetSocketAddress addressOf(VirtualProcess process) {
    return InetSocketAddress.createUnresolved(process.name(), PORT);
  }

  /** Breaks a process's connections. The frames that are on their way to it are lost. */
  public void reset(VirtualProcess process) {
    open.stream().filter(end -> end.process == process).toList().forEach(End::breakOff);
  }

  /** Kills a process with its machine, so that nobody is told that its connections have closed. */
  public void vanish(VirtualProcess process) {
    vanished.add(process);
    process.kill();
  }

  public PeerNetwork of(VirtualProcess process) {
    return new PeerNetwork() {
      @Override
      public Endpoint listen(InetSocketAddress address, Function<Connection, Receiver> onAccept) {
        listeners.put(address.getHostString(), new Listener(process, onAccept));
        return new Endpoint(PORT, process.name());
      }

      @Override
      public Connection connect(InetSocketAddress address, String fingerprint, Receiver receiver) {
        End near = new End(process, MAX_FRAME_BYTES);
        near.receiver = receiver;
        Listener listener = listeners.get(address.getHostString());
        if (listener == null || !listener.process().name().equals(fingerprint)) {
          near.hearClosed();
          return near;
        }
        End far = new End(listener.process(), MAX_UNTRUSTED_FRAME_BYTES);
        near.other = far;
        far.other = near;
        near.transmit(() -> far.receiver = listener.onAccept().apply(far));
        return near;
      }

      @Override
      public void close() {
        reset(process);
      }
    };
  }

  private final class End implements PeerNetwork.Connection {
    final VirtualProcess process;
    @Nullable End other;
    PeerNetwork.@Nullable Receiver receiver;
    private final Deque<Runnable> inbox = new ArrayDeque<>();
    private int frameLimit;
    private long lastArrival;
    private boolean closed;

    End(VirtualProcess process, int frameLimit) {
      this.process = process;
      this.frameLimit = frameLimit;
      open.add(this);
    }

    @Override
    public void send(byte[] frame) {
      End to = other;
      if (to != null && !closed) {
        transmit(
            () -> {
              if (frame.length > to.frameLimit) {
                to.closeAndTell();
              } else if (!to.closed) {
                requireNonNull(to.receiver).onFrame(frame);
              }
            });
      }
    }

    @Override
    public boolean isBackedUp() {
      return false;
    }

    @Override
    public void trust() {
      frameLimit = PeerNetwork.MAX_FRAME_BYTES;
    }

    @Override
    public void close() {
      End to = other;
      if (!closed && to != null) {
        transmit(to::closeAndTell);
      }
      closed = true;
      open.remove(this);
    }

    void breakOff() {
      inbox.addFirst(this::closeAndTell);
      process.after(Duration.ZERO, () -> inbox.remove().run());
    }

    void hearClosed() {
      arrive(this::closeAndTell);
    }

    private void closeAndTell() {
      if (!closed && receiver != null) {
        close();
        receiver.onClosed("the connection was closed");
      }
    }

    /** Runs a task on the other end's loop, after all that was transmitted before. */
    void transmit(Runnable task) {
      End to = requireNonNull(other);
      if (process.isDead()) {
        return;
      }
      lastArrival = Math.max(lastArrival, events.now() + delays.of(process, to.process).toNanos());
      events.at(
          lastArrival,
          () -> {
            if (!to.process.isDead()) {
              to.arrive(task);
            } else if (!vanished.contains(to.process)) {
              events.after(delays.of(to.process, process), this::hearClosed);
            }
          });
    }

    private void arrive(Runnable task) {
      inbox.add(task);
      process.after(Duration.ZERO, () -> inbox.remove().run());
    }
  }
}
