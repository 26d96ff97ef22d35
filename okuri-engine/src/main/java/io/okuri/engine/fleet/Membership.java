package io.okuri.engine.fleet;

import static io.okuri.engine.value.Comparables.min;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.OkuriException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.context.Uplink;
import io.okuri.engine.manifest.CoordinatorRecord;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.transport.PeerNetwork;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A node's place in its fleet. It reads from the bucket who coordinates, and then connects, takes
 * over, or has the node write directly and looks again later. Safety depends on none of this: two
 * coordinators at once merely race for the manifests.
 */
public final class Membership {
  /** How long calls wait for the node's first connection, and for a lost one's successor. */
  private static final Duration FIRST_WAIT = Duration.ofMillis(2500);

  private static final Duration SUCCESSOR_WAIT = Duration.ofMillis(1500);

  /** Any node that listens takes a vacant place within this time. */
  private static final Duration VACANCY_WAIT = Duration.ofMillis(600);

  /** How long a coordinator that resigns goes on serving the nodes that have not moved yet. */
  private static final Duration HANDOVER = Duration.ofSeconds(3);

  private static final Duration LOOK_WHILE_WAITING = Duration.ofMillis(100);
  private static final Duration LOOK_WHILE_SERVING = Duration.ofSeconds(10);
  private static final Duration FIRST_REST = Duration.ofSeconds(1);
  private static final int MAX_REST_DOUBLINGS = 5;

  /** A connection that has lasted this long shows that earlier trouble is over. */
  private static final Duration STABLE = Duration.ofMinutes(1);

  /** Where other nodes reach this one, and how they know it. */
  public record Listening(String host, int port, String fingerprint) {}

  private final NodeContext node;
  private final EventLoop loop;
  private final Uplink uplink;
  private final PeerNetwork network;
  private final ServedQueue.Directory queues;
  private final PeerObjects objects;
  private final TakeoverLimit takeovers;
  private final CoalescingTimer look;
  private final CoalescingTimer endOfWait;
  private Optional<Listening> self = Optional.empty();
  private @Nullable Coordinator serving;
  private @Nullable ConnectionAttempt attempt;

  /** The connection to a coordinator that has resigned, in use until its successor can be. */
  private @Nullable ConnectionAttempt outgoing;

  /**
   * The last coordinator that this node was admitted by or was, and the last it has just failed to
   * reach.
   */
  private @Nullable CoordinatorRecord reached;

  private @Nullable CoordinatorRecord unreachable;
  private @Nullable CoordinatorRecord struck;
  private @Nullable CoordinatorRecord stalled;
  private CompletableFuture<Void> looking = Futures.done();
  private PeerObjects.Read latest = new PeerObjects.Read(Optional.empty(), Optional.empty());
  private String warned = "";
  private String whyUnreachable = "";
  private int rests;
  private boolean resigning;
  private boolean left;

  public Membership(NodeContext node, PeerNetwork network, ServedQueue.Directory queues) {
    this.node = node;
    this.loop = node.loop();
    this.uplink = node.uplink();
    this.network = network;
    this.queues = queues;
    this.objects = new PeerObjects(node.ports());
    this.takeovers = new TakeoverLimit(loop);
    this.look = new CoalescingTimer(loop, this::look);
    this.endOfWait = new CoalescingTimer(loop, this::stopWaiting);
  }

  /** Begins, as a node that listens or as one that only connects. */
  public void start(Optional<Listening> listening) {
    self = listening;
    waitFor(FIRST_WAIT);
    look();
  }

  /** Takes a connection that another node has made. */
  public PeerNetwork.Receiver accept(PeerNetwork.Connection connection) {
    return serving == null ? Coordinator.refuse(connection) : serving.accept(connection);
  }

  /**
   * Gives up coordinating for good. It tells the bucket, and serves on while its nodes connect to a
   * successor, so that their calls need not wait for the handshakes.
   */
  public CompletableFuture<Void> resign() {
    resigning = true;
    Coordinator leaving = serving;
    if (leaving == null) {
      return Futures.done();
    }
    CompletableFuture<Void> over = new CompletableFuture<>();
    EventLoop.Timer limit = loop.at(loop.now().plus(HANDOVER), () -> over.complete(null));
    Futures.whenDone(
        looking
            .thenCompose(looked -> writeResignation())
            .thenCompose(written -> leaving.handOver()),
        () -> over.complete(null));
    return over.thenRun(
        () -> {
          limit.cancel();
          stopServing();
          look.runBy(loop.now().plus(FIRST_REST));
        });
  }

  /** Closes its connections, once the node has no more use for them. */
  public void leave() {
    left = true;
    look.cancel();
    endOfWait.cancel();
    stopServing();
    closeOutgoing();
    if (attempt != null) {
      attempt.connection.close();
    }
  }

  private CompletableFuture<PeerObjects.Read> writeResignation() {
    return latest
        .inOffice()
        .filter(this::isSelf)
        .map(record -> objects.replace(latest, record.resign()))
        .orElseGet(() -> completedFuture(latest));
  }

  private void look() {
    boolean handingOver = resigning && serving != null;
    if (!left && !handingOver && attempt == null && looking.isDone()) {
      follow(objects.read());
    }
  }

  private void follow(CompletableFuture<PeerObjects.Read> read) {
    CompletableFuture<Void> over = new CompletableFuture<>();
    looking = over;
    Futures.when(
        read,
        found -> {
          latest = found;
          over.complete(null);
          if (!left) {
            decide();
          }
        },
        failure -> {
          over.complete(null);
          stopServing();
          fallBack("the bucket does not say who coordinates: " + failure.getMessage());
        });
  }

  private void decide() {
    CoordinatorRecord named = latest.inOffice().orElse(null);
    if (named != null && isSelf(named)) {
      if (!resigning) {
        serve(named);
      }
      return;
    }
    stopServing();
    boolean mayLead = self.isPresent() && !resigning;
    if (named != null && !named.equals(unreachable)) {
      if (outgoing != null) {
        endOfWait.cancel(); // The place is no longer vacant, and calls are being served.
      }
      attempt = new ConnectionAttempt(named);
    } else if (mayLead && (named == null || takeovers.allowsTakeover())) {
      takeOver(named != null);
    } else if (outgoing != null || (uplink.route() == Uplink.Route.WAITING && reached != null)) {
      if (named == null) {
        endOfWait.runBy(loop.now().plus(VACANCY_WAIT));
      }
      look.runBy(loop.now().plus(LOOK_WHILE_WAITING));
    } else {
      unreachable = null; // The next look tries it again.
      fallBack(
          named == null
              ? "no node coordinates"
              : "%s cannot be reached (%s)".formatted(named, whyUnreachable));
    }
  }

  /**
   * It accepts connections from before its write, since others may read that before it hears of it.
   */
  private void takeOver(boolean deposing) {
    Listening here = self.orElseThrow();
    CoordinatorRecord record =
        new CoordinatorRecord(
            latest.record().map(CoordinatorRecord::term).orElse(0L) + 1,
            node.options().name().orElse(""),
            here.host(),
            here.port(),
            here.fingerprint(),
            node.ports().newId(),
            false);
    PeerObjects.Read before = latest;
    serving = newCoordinator(record);
    follow(
        objects
            .replace(before, record)
            .thenApply(
                after -> {
                  if (after.equals(before)) {
                    throw new OkuriException(
                        "the store did not take a write of " + CoordinatorRecord.KEY);
                  }
                  if (deposing && after.record().equals(Optional.of(record))) {
                    takeovers.deposed();
                  }
                  return after;
                }));
  }

  private void serve(CoordinatorRecord record) {
    if (serving == null || !serving.record().equals(record)) {
      stopServing();
      serving = newCoordinator(record);
    }
    if (serving.hasServedFor(STABLE)) {
      takeovers.forgive();
    }
    if (!record.equals(reached)) {
      objects.sweep(record);
    }
    settleOn(record, true);
    rests = 0;
    uplink.reroute(Uplink.Route.DIRECT);
    look.runBy(loop.now().plus(LOOK_WHILE_SERVING));
  }

  /** Nodes that leave may have found a successor. */
  private Coordinator newCoordinator(CoordinatorRecord record) {
    return new Coordinator(
        node, record, objects, queues, () -> look.runBy(loop.now().plus(FIRST_REST)));
  }

  private void stopServing() {
    if (serving != null) {
      serving.close();
      serving = null;
    }
  }

  /** What was asked of it and is still unanswered will be asked again. */
  private void closeOutgoing() {
    if (outgoing != null) {
      outgoing.connection.close();
      outgoing = null;
      uplink.reroute(Uplink.Route.WAITING);
    }
  }

  private void settleOn(CoordinatorRecord record, boolean thisNode) {
    closeOutgoing();
    endOfWait.cancel();
    warned = "";
    unreachable = null;
    if (!record.equals(reached)) {
      reached = record;
      node.listener().onCoordinatorChange(record.address(), thisNode);
    }
  }

  private boolean isSelf(CoordinatorRecord record) {
    return self.filter(here -> here.fingerprint().equals(record.fingerprint())).isPresent();
  }

  private void waitFor(Duration longest) {
    uplink.reroute(Uplink.Route.WAITING);
    endOfWait.runBy(loop.now().plus(min(longest, uplink.patience())));
  }

  private void stopWaiting() {
    closeOutgoing();
    endOfWait.cancel();
    uplink.reroute(Uplink.Route.FALLBACK);
  }

  private void fallBack(String reason) {
    if (left) {
      return;
    }
    stopWaiting();
    if (!reason.equals(warned)) {
      warned = reason;
      node.listener()
          .onPeerFault(
              new OkuriException("this node writes to the bucket directly, since " + reason));
    }
    look.runBy(
        loop.now()
            .plus(
                node.ports()
                    .jittered(
                        FIRST_REST.multipliedBy(1L << Math.min(rests++, MAX_REST_DOUBLINGS)))));
  }

  /** One connection, from the try until its end. */
  private final class ConnectionAttempt implements CoordinatorConnection.Owner {
    private final CoordinatorRecord coordinator;
    private final CoordinatorConnection connection;
    private @Nullable MonotonicTime admittedAt;

    ConnectionAttempt(CoordinatorRecord coordinator) {
      this.coordinator = coordinator;
      this.connection = new CoordinatorConnection(node, network, objects, coordinator, this);
    }

    @Override
    public void admitted(CoordinatorConnection link) {
      admittedAt = loop.now();
      rests = coordinator.equals(reached) ? rests : 0;
      settleOn(coordinator, false);
      uplink.connect(link);
    }

    @Override
    public void resigned() {
      if (attempt == this) {
        attempt = null;
        outgoing = this;
        look();
      }
    }

    @Override
    public void ended(CoordinatorConnection.Ending ending, String reason) {
      if (outgoing == this) {
        outgoing = null;
        waitFor(SUCCESSOR_WAIT);
        look();
        return;
      }
      attempt = null;
      if (admittedAt != null && loop.hasPassed(admittedAt.plus(STABLE))) {
        takeovers.forgive();
        rests = 0;
        stalled = null;
      }
      // One stall may be the store's. After a second, a node that can write does better itself.
      boolean stalledAgain =
          ending == CoordinatorConnection.Ending.STALLED && coordinator.equals(stalled);
      boolean stalledOnce = ending == CoordinatorConnection.Ending.STALLED && !stalledAgain;
      stalled = stalledOnce ? coordinator : stalled;
      // Each admission costs a PUT, so a connection that keeps breaking is not remade at once.
      if (stalledOnce
          || ending == CoordinatorConnection.Ending.UNUSABLE
          || (ending == CoordinatorConnection.Ending.BROKEN && rests++ > 2)) {
        fallBack("%s cannot be used: %s".formatted(coordinator, reason));
        return;
      }
      if (stalledAgain || ending == CoordinatorConnection.Ending.UNREACHABLE) {
        unreachable = coordinator;
        whyUnreachable = reason;
        if ((stalledAgain || !coordinator.equals(reached)) && !coordinator.equals(struck)) {
          struck = coordinator;
          takeovers.neverReached();
        }
      }
      if (admittedAt != null) {
        waitFor(SUCCESSOR_WAIT);
      }
      look();
    }
  }
}
