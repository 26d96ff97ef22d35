package io.okuri.engine.commit;

import io.okuri.DamagedObjectException;
import io.okuri.OkuriException;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.context.Uplink;
import io.okuri.engine.format.ByteReader;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.transition.ApplyOnce;
import io.okuri.engine.transport.PeerNetwork;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.wire.Forward;
import io.okuri.engine.wire.Operation;
import io.okuri.engine.wire.PeerCodec;
import io.okuri.engine.wire.PeerMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a shard's appends and settlements to the coordinator if there is one, and otherwise to this
 * node's own {@link GroupCommitter}.
 *
 * <p>One {@link Forward} is under way at a time, which keeps their order. A copy that has gone
 * unanswered may be applied at any later time, by a coordinator that wakes. Only a commit that
 * records its number, or a higher one, rules that out. Until then its failures are unknown
 * outcomes, and all that follows it is numbered too.
 */
public final class Forwarder {
  /** How much of a linger is spent at the coordinator, where it can join other nodes' commits. */
  public static final Duration COORDINATOR_LINGER = Duration.ofMillis(200);

  /** A forward goes to this many coordinators before the node commits it itself. */
  private static final int COORDINATORS_ASKED = 2;

  /**
   * A forward that goes unanswered can be settled only if its token is newer than the records that
   * expire meanwhile. So an older token than this is renewed first.
   */
  private static final Duration TOKEN_LIFE = Duration.ofSeconds(30);

  private static final int MAX_BYTES = PeerNetwork.MAX_FRAME_BYTES / 2;

  private final NodeContext node;
  private final EventLoop loop;
  private final Uplink uplink;
  private final ShardUplink link;
  private final ManifestStore manifests;
  private final GroupCommitter committer;
  private final CoalescingTimer alarm;
  private final Runnable onReroute = this::rerouted;
  private final List<Call<?>> waiting = new ArrayList<>();
  private final Set<Call<?>> direct = new LinkedHashSet<>();
  private @Nullable ForwardInFlight current;

  /** The incarnation in which a copy of a forward may still be applied, or 0. */
  private long inDoubtIncarnation;

  private boolean askingForNews;

  public Forwarder(
      NodeContext node, ManifestStore manifests, GroupCommitter committer, ShardUplink link) {
    this.node = node;
    this.loop = node.loop();
    this.uplink = node.uplink();
    this.manifests = manifests;
    this.committer = committer;
    this.alarm = new CoalescingTimer(loop, this::advance);
    this.link = link;
  }

  /** As {@link GroupCommitter#submit(Supplier, Duration, MonotonicTime)}. */
  public <R> CompletableFuture<R> submit(
      Supplier<Operation<R>> operation, Duration linger, MonotonicTime deadline) {
    if (node.options().peers().isEmpty()) {
      return committer.submit(operation::get, linger, deadline);
    }
    Call<R> call =
        new Call<>(
            operation,
            loop.now().plus(node.pending().isClosing() ? Duration.ZERO : linger),
            deadline);
    waiting.add(call);
    uplink.watch(onReroute);
    alarm.runSoon();
    return call.result;
  }

  /** Ends the linger of all that is waiting. */
  public void hurry() {
    committer.hurry();
    if (!waiting.isEmpty()) {
      waiting.forEach(call -> call.due = loop.now());
      alarm.runSoon();
    }
  }

  /** What waits in a long line for the bucket is better off with a coordinator that has come. */
  private void rerouted() {
    if (link.route() == Uplink.Route.CONNECTED) {
      List<Call<?>> withdrawn = direct.stream().filter(Call::withdraw).toList();
      withdrawn.forEach(direct::remove);
      waiting.addAll(0, withdrawn);
    }
    alarm.runSoon();
  }

  private void advance() {
    waiting.removeIf(call -> call.result.isDone());
    Uplink.Route route = link.route();
    if (current != null) {
      current.resume();
    } else if (waiting.isEmpty()) {
      if (direct.isEmpty()) {
        uplink.unwatch(onReroute);
      }
    } else if (route == Uplink.Route.CONNECTED
        || (route != Uplink.Route.WAITING && hasForwardInDoubt())) {
      MonotonicTime due =
          waiting.stream().map(call -> call.due).reduce(MonotonicTime::min).orElseThrow();
      MonotonicTime leave = due.plus(COORDINATOR_LINGER.negated());
      if (!loop.hasPassed(leave)) {
        alarm.runBy(leave);
      } else if (route == Uplink.Route.CONNECTED
          && loop.hasPassed(link.knownAt().plus(TOKEN_LIFE))) {
        askForNews();
      } else {
        forward(due);
      }
    } else if (route != Uplink.Route.WAITING) {
      List<Call<?>> calls = List.copyOf(waiting);
      waiting.clear();
      calls.forEach(Call::goDirect);
    }
  }

  private void askForNews() {
    if (!askingForNews) {
      askingForNews = true;
      Futures.whenDone(
          link.hearNews(Duration.ZERO),
          () -> {
            askingForNews = false;
            alarm.runSoon();
          });
    }
  }

  private boolean hasForwardInDoubt() {
    ManifestState state = manifests.state();
    return state.definition().is(QueueDefinition.Phase.LIVE, inDoubtIncarnation);
  }

  private void forward(MonotonicTime due) {
    long incarnation = manifests.state().definition().incarnation();
    List<Part<?>> parts = new ArrayList<>();
    int bytes = 0;
    while (!waiting.isEmpty()) {
      Part<?> part = waiting.get(0).part();
      bytes += PeerCodec.sizeOf(part.operation());
      if (bytes > MAX_BYTES && !parts.isEmpty()) {
        break;
      }
      waiting.remove(0);
      if (part.operation().incarnation() == incarnation) {
        parts.add(part);
      } else {
        part.call().goDirect();
      }
    }
    if (!parts.isEmpty()) {
      current =
          new ForwardInFlight(
              link.nextId(),
              parts,
              due,
              parts.size() == 1 && PeerCodec.sizeOf(parts.get(0).operation()) > MAX_BYTES);
      current.send();
    }
  }

  private void noteFallback() {
    if (uplink.route() != Uplink.Route.DIRECT) {
      node.listener().onPeerFallback(manifests.keys().queue());
    }
  }

  /** An operation and its caller. */
  private final class Call<R> {
    final CompletableFuture<R> result = new CompletableFuture<>();
    final MonotonicTime deadline;
    MonotonicTime due;
    private final Supplier<Operation<R>> operation;
    private @Nullable CompletableFuture<R> proposal;

    Call(Supplier<Operation<R>> operation, MonotonicTime due, MonotonicTime deadline) {
      this.operation = operation;
      this.due = due;
      this.deadline = deadline;
      EventLoop.Timer expiry = loop.at(deadline.max(due).plus(node.ports().grace()), this::expire);
      Futures.whenDone(
          result,
          () -> {
            expiry.cancel();
            direct.remove(this);
            alarm.runSoon();
          });
    }

    Part<R> part() {
      return new Part<>(this, operation.get());
    }

    void goDirect() {
      if (result.isDone()) {
        return;
      }
      CompletableFuture<R> submitted =
          committer.submit(operation::get, due.max(loop.now()).since(loop.now()), deadline);
      proposal = submitted;
      direct.add(this);
      Futures.whenDone(
          submitted,
          () -> {
            if (proposal == submitted) {
              noteFallback();
              Futures.relay(submitted, result);
            }
          });
    }

    boolean withdraw() {
      boolean withdrawn =
          proposal != null && !loop.hasPassed(deadline) && committer.withdraw(proposal);
      proposal = withdrawn ? null : proposal;
      return withdrawn;
    }

    /** A direct one is the committer's to end. */
    private void expire() {
      if (proposal == null) {
        StoreException silence = node.ports().noAnswer("a commit of " + manifests.keys());
        result.completeExceptionally(waiting.contains(this) ? silence : unknown(silence));
      }
    }
  }

  /** A call's operation, as it stands in one forward. */
  private record Part<R>(Call<R> call, Operation<R> operation) {
    /**
     * One that was refused is known not to be applied, and meets its refusal or waits for room
     * directly.
     */
    Runnable read(ByteReader outcome) {
      Optional<R> result = Forward.resultOf(operation, outcome);
      return () -> result.ifPresentOrElse(call.result::complete, call::goDirect);
    }
  }

  private static UnknownOutcomeException unknown(RuntimeException cause) {
    return cause instanceof UnknownOutcomeException already
        ? already
        : new UnknownOutcomeException(
            "a coordinator may or may not have stored it: " + cause.getMessage(), cause);
  }

  /** One forward, from its first copy until it is decided or given up. */
  private final class ForwardInFlight {
    private final Forward forward;
    private final List<Part<?>> parts;
    private final MonotonicTime due;
    private int asksLeft;
    private boolean parked;

    /** Whether a copy has gone unanswered. */
    private boolean inDoubt;

    ForwardInFlight(ApplyOnce.Id id, List<Part<?>> parts, MonotonicTime due, boolean tooLarge) {
      this.forward = new Forward(id, parts.stream().<Operation<?>>map(Part::operation).toList());
      this.parts = parts;
      this.due = due;
      this.asksLeft = tooLarge ? 0 : COORDINATORS_ASKED;
    }

    void resume() {
      if (parked) {
        send();
      }
    }

    void send() {
      Uplink.Route route = asksLeft > 0 ? link.route() : Uplink.Route.FALLBACK;
      parked = route == Uplink.Route.WAITING;
      if (route == Uplink.Route.CONNECTED) {
        asksLeft--;
        link.ask(
            forward, due.max(loop.now()).since(loop.now()), reply -> answered(reply.orElse(null)));
      } else if (!parked) {
        commitItself();
      }
    }

    private void answered(PeerMessage.@Nullable Reply reply) {
      if (reply instanceof PeerMessage.Committed committed) {
        committed
            .outcome()
            .ifPresent(outcome -> node.listener().onPeerForward(manifests.keys().queue()));
        decided(committed.outcome());
      } else if (reply instanceof PeerMessage.Declined declined) {
        inDoubt |= declined.unknown();
        commitItself();
      } else {
        inDoubt = true;
        send();
      }
    }

    private void commitItself() {
      MonotonicTime deadline =
          parts.stream().map(part -> part.call().deadline).reduce(MonotonicTime::max).orElseThrow();
      Futures.when(
          committer.submit(() -> forward, Duration.ZERO, deadline),
          outcome -> {
            noteFallback();
            decided(outcome);
          },
          this::fail);
    }

    private void decided(Optional<Bytes> outcome) {
      inDoubtIncarnation = 0;
      if (outcome.isPresent()) {
        ByteReader in = new ByteReader("a forward's outcome", outcome.get());
        List<Runnable> answers;
        try {
          answers = parts.stream().map(part -> part.read(in)).toList();
        } catch (DamagedObjectException garbled) {
          fail(unknown(garbled));
          return;
        }
        end();
        answers.forEach(Runnable::run);
      } else if (inDoubt) {
        end();
        failEach(
            unknown(new OkuriException("the shard no longer remembers this node's last forward")));
      } else {
        // Its only copy was too old to be applied. It goes again, with the token that has come.
        end();
        waiting.addAll(0, parts.stream().<Call<?>>map(Part::call).toList());
      }
    }

    private void fail(RuntimeException failure) {
      inDoubtIncarnation = inDoubt ? forward.id().incarnation() : inDoubtIncarnation;
      end();
      failEach(inDoubt ? unknown(failure) : failure);
    }

    private void failEach(RuntimeException failure) {
      parts.forEach(part -> part.call().result.completeExceptionally(failure));
    }

    private void end() {
      current = null;
      alarm.runSoon();
    }
  }
}
