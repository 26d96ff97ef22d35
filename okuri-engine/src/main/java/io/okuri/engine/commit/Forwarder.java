package io.okuri.engine.commit;

import io.okuri.DamagedObjectException;
import io.okuri.OkuriException;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.context.Uplink;
import io.okuri.engine.format.ByteReader;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.CancelMarks;
import io.okuri.engine.model.ManifestSections;
import io.okuri.engine.model.ManifestState;
import io.okuri.engine.model.QueueDefinition;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.transition.ApplyOnce;
import io.okuri.engine.transport.PeerNetwork;
import io.okuri.engine.wire.Forward;
import io.okuri.engine.wire.Operation;
import io.okuri.engine.wire.PeerCodec;
import io.okuri.engine.wire.PeerMessage;
import io.okuri.engine.wire.ShardNews;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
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

  /** How long a shard is left out after the coordinator has declined something of it. */
  private static final Duration REST = Duration.ofSeconds(10);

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
  private final ManifestStore manifests;
  private final GroupCommitter committer;
  private final CoalescingTimer alarm;
  private final Runnable onReroute = this::rerouted;
  private final List<Call<?>> waiting = new ArrayList<>();
  private final Set<Call<?>> direct = new LinkedHashSet<>();
  private @Nullable Attempt current;
  private long number;
  private long knownToken;

  /** The incarnation in which a copy of a forward may still be applied, or 0. */
  private long unsettledIn;

  private MonotonicTime heardAt;
  private ShardNews news = ShardNews.of(ManifestState.INITIAL);
  private boolean askingForNews;
  private MonotonicTime restingUntil;
  private long restingConnection;

  public Forwarder(NodeContext node, ManifestStore manifests, GroupCommitter committer) {
    this.node = node;
    this.loop = node.loop();
    this.uplink = node.uplink();
    this.manifests = manifests;
    this.committer = committer;
    this.alarm = new CoalescingTimer(loop, this::advance);
    this.restingUntil = loop.now();
    this.heardAt = restingUntil;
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

  /** Where this shard's operations go now. */
  public Uplink.Route route() {
    Uplink.Route route = uplink.route();
    boolean forwardable =
        manifests.state().settings().format() >= ManifestSections.FIRST_FORMAT
            && !isResting()
            && !manifests.isUnsafe();
    return forwardable || route == Uplink.Route.DIRECT ? route : Uplink.Route.FALLBACK;
  }

  /** Takes in what the coordinator says of the shard. */
  public void hear(ShardNews news) {
    knownToken = Math.max(knownToken, news.nextToken());
    heardAt = loop.now();
    this.news = news;
    if (news.outdates(manifests.state())) {
      Futures.whenDone(manifests.refresh(), () -> {}); // If this fails, the next reply tries again.
    }
  }

  /** When this node last knew the shard to be as it is, from the bucket or the coordinator. */
  public MonotonicTime knownAt() {
    return heardAt.max(manifests.confirmedAt());
  }

  /** The marks that the coordinator last told of. A mark that has since gone does no harm. */
  public CancelMarks heardCancelled() {
    return news.cancelled();
  }

  /** Has the coordinator say how the shard stands, as of no longer ago than {@code age}. */
  public CompletableFuture<Void> hearNews(Duration age) {
    CompletableFuture<Void> heard = new CompletableFuture<>();
    // A forward of nothing, which leaves no doubt if it goes unanswered.
    ask(new Forward(nextId(), List.of()), age, reply -> heard.complete(null));
    return heard;
  }

  /** Goes to the bucket for a while, where the call will meet the cause for itself if it has to. */
  public void declined(PeerMessage.Declined reply) {
    if (reply.unknown()) {
      uplink.giveUp("it could not finish a commit: " + reply.reason());
    } else if (!isResting()) {
      restingConnection = uplink.connection();
      restingUntil = loop.now().plus(REST);
      node.listener()
          .onPeerFault(
              new OkuriException(
                  "the coordinator declined a request for %s, so this node writes directly: %s"
                      .formatted(manifests.keys(), reply.reason())));
    }
  }

  private boolean isResting() {
    return restingConnection == uplink.connection() && !loop.hasPassed(restingUntil);
  }

  /** What waits in a long line for the bucket is better off with a coordinator that has come. */
  private void rerouted() {
    if (route() == Uplink.Route.CONNECTED) {
      List<Call<?>> withdrawn = direct.stream().filter(Call::withdraw).toList();
      withdrawn.forEach(direct::remove);
      waiting.addAll(0, withdrawn);
    }
    alarm.runSoon();
  }

  private void advance() {
    waiting.removeIf(call -> call.result.isDone());
    Uplink.Route route = route();
    if (current != null) {
      current.resume();
    } else if (waiting.isEmpty()) {
      if (direct.isEmpty()) {
        uplink.unwatch(onReroute);
      }
    } else if (route == Uplink.Route.CONNECTED
        || (route != Uplink.Route.WAITING && isUnsettled())) {
      MonotonicTime due =
          waiting.stream().map(call -> call.due).reduce(MonotonicTime::min).orElseThrow();
      MonotonicTime leave = due.plus(COORDINATOR_LINGER.negated());
      if (!loop.hasPassed(leave)) {
        alarm.runBy(leave);
      } else if (route == Uplink.Route.CONNECTED && loop.hasPassed(knownAt().plus(TOKEN_LIFE))) {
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
          hearNews(Duration.ZERO),
          () -> {
            askingForNews = false;
            alarm.runSoon();
          });
    }
  }

  private void ask(Forward forward, Duration linger, Consumer<Optional<PeerMessage.Reply>> onEnd) {
    long id = uplink.newId();
    ShardKeys keys = manifests.keys();
    EventLoop.Timer stall =
        loop.at(loop.now().plus(linger).plus(uplink.patience()), () -> uplink.giveUpOn(id));
    Futures.when(
        uplink.ask(
            id,
            new PeerMessage.Commit(
                id, keys.queue(), keys.shard(), manifests.lineage(), linger, forward)),
        reply -> {
          stall.cancel();
          if (reply.orElse(null) instanceof PeerMessage.Committed committed) {
            hear(committed.news());
          } else if (reply.orElse(null) instanceof PeerMessage.Declined declined) {
            declined(declined);
          }
          onEnd.accept(reply);
        },
        never -> {});
  }

  private ApplyOnce.Id nextId() {
    knownToken = Math.max(knownToken, manifests.state().nextToken());
    return new ApplyOnce.Id(
        manifests.state().definition().incarnation(),
        committer.id(),
        ++number,
        knownToken,
        node.options().name().orElse(""));
  }

  private boolean isUnsettled() {
    ManifestState state = manifests.state();
    return state.definition().is(QueueDefinition.Phase.LIVE, unsettledIn);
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
          new Attempt(
              nextId(),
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
  private final class Attempt {
    private final Forward forward;
    private final List<Part<?>> parts;
    private final MonotonicTime due;
    private int asksLeft;
    private boolean parked;

    /** Whether a copy has gone unanswered. */
    private boolean inDoubt;

    Attempt(ApplyOnce.Id id, List<Part<?>> parts, MonotonicTime due, boolean tooLarge) {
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
      Uplink.Route route = asksLeft > 0 ? route() : Uplink.Route.FALLBACK;
      parked = route == Uplink.Route.WAITING;
      if (route == Uplink.Route.CONNECTED) {
        asksLeft--;
        ask(forward, due.max(loop.now()).since(loop.now()), reply -> answered(reply.orElse(null)));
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
      unsettledIn = 0;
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
      unsettledIn = inDoubt ? forward.id().incarnation() : unsettledIn;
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
