package io.okuri.engine.commit;

import static io.okuri.engine.value.Comparables.min;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Durations;
import io.okuri.OverloadedException;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.storage.ShardObjects;
import io.okuri.engine.transition.ManifestDraft;
import io.okuri.engine.transition.Transition;
import io.okuri.engine.value.ObjectId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Group commit: gathers the operations that wait on a shard into one compare-and-swap, one round at
 * a time.
 *
 * <p>A result is released only when its commit is in the bucket. If the round changed nothing, it
 * is released only once a read that began after the call has confirmed the manifest.
 */
public final class GroupCommitter {
  /** How often a proposal that found the manifest full tries again. */
  private static final Duration FULL_MANIFEST_RETRY = Duration.ofMillis(250);

  /**
   * Commits that serve several nodes are no closer than this, since the next node is never far off.
   */
  private static final Duration FLEET_INTERVAL = Duration.ofMillis(100);

  /** Something that can save a commit of its own by knowing when one is coming. */
  public interface Observer {
    /** This node has waited in a long line, and has time for an upload before its turn. */
    default void turnIsNear() {}

    /** The draft, which must not be changed, is to be committed. What is submitted now joins it. */
    default void committing(ManifestDraft draft) {}
  }

  private final NodeContext node;
  private final EventLoop loop;
  private final ManifestStore manifests;
  private final ShardObjects objects;
  private final BiConsumer<List<ObjectId>, Boolean> onCommit;
  private final Runnable onNoRoom;
  private final long id;
  private final Writer writer;

  private final TurnTaking turns;
  private final Set<Observer> observers = new LinkedHashSet<>();
  private final CoalescingTimer alarm;
  private final CoalescingTimer expiry;
  private final List<Proposal<?>> waiting = new ArrayList<>();

  /** Those whose changes are in the write that is under way. */
  private final Set<Proposal<?>> writing = new LinkedHashSet<>();

  private @Nullable RuntimeException lastFault;

  private boolean running;
  private boolean mustRead;
  private int failures;
  private long losses;
  private MonotonicTime pausedUntil;

  public GroupCommitter(
      NodeContext node,
      ManifestStore manifests,
      ShardObjects objects,
      BiConsumer<List<ObjectId>, Boolean> onCommit,
      Runnable onNoRoom) {
    this.node = node;
    this.loop = node.loop();
    this.manifests = manifests;
    this.objects = objects;
    this.onCommit = onCommit;
    this.onNoRoom = onNoRoom;
    this.id = node.ports().random().nextLong();
    this.writer = new Writer(node, manifests, id);

    this.turns =
        new TurnTaking(
            node, manifests, id, () -> List.copyOf(observers).forEach(Observer::turnIsNear));
    this.alarm = new CoalescingTimer(loop, this::startRound);
    this.expiry = new CoalescingTimer(loop, this::expire);
    this.pausedUntil = loop.now();
  }

  public <R> CompletableFuture<R> submit(Transition<R> transition) {
    return submit(() -> transition, Duration.ZERO);
  }

  /**
   * Submits an operation that joins the next commit, and causes one after {@code linger} at most.
   *
   * @param transition asked anew for each attempt, so that it can take in what has come since
   */
  public <R> CompletableFuture<R> submit(Supplier<Transition<R>> transition, Duration linger) {
    return submit(transition, linger, node.deadline(linger));
  }

  public <R> CompletableFuture<R> submit(
      Supplier<Transition<R>> transition, Duration linger, MonotonicTime deadline) {
    return submit(Proposal.Kind.CALL, transition, linger, deadline);
  }

  public <R> CompletableFuture<R> submitClaim(Supplier<Transition<R>> transition) {
    return submit(Proposal.Kind.CLAIM, transition, Duration.ZERO, node.deadline(Duration.ZERO));
  }

  public <R> CompletableFuture<R> submitMaintenance(Transition<R> transition, Duration linger) {
    return submit(Proposal.Kind.MAINTENANCE, () -> transition, linger, node.deadline(linger));
  }

  /** Submits another node's operations. */
  public <R> CompletableFuture<R> submitForward(Transition<R> transition, Duration linger) {
    turns.demand().count(1);
    turns.carryOthers();
    return submit(Proposal.Kind.FORWARD, () -> transition, linger, node.deadline(linger));
  }

  /**
   * Takes back what was submitted, unless a write of it is under way. Its result then means
   * nothing.
   */
  boolean withdraw(CompletableFuture<?> result) {
    return waiting.removeIf(
        proposal -> proposal.result() == result && !result.isDone() && !writing.contains(proposal));
  }

  /** Ends the linger of all that is waiting. */
  public void hurry() {
    MonotonicTime now = loop.now();
    waiting.forEach(proposal -> proposal.dueAt(now));
    wakeFor(now);
  }

  /** What this node is called in the shard's manifest. */
  public long id() {
    return id;
  }

  /** How many races this node has lost for the shard. */
  public long losses() {
    return losses;
  }

  /** A draft as this node would make it now, to find out what a transition would do. */
  public ManifestDraft draft(ManifestState state, LoadedObjectReader reader) {
    return draft(state, reader, node.ports().now());
  }

  public TurnTaking turns() {
    return turns;
  }

  public void observe(Observer observer) {
    observers.add(observer);
  }

  public void unobserve(Observer observer) {
    observers.remove(observer);
  }

  private <R> CompletableFuture<R> submit(
      Proposal.Kind kind,
      Supplier<Transition<R>> transition,
      Duration linger,
      MonotonicTime deadline) {
    MonotonicTime due = loop.now().plus(node.pending().isClosing() ? Duration.ZERO : linger);
    Proposal<R> proposal = new Proposal<>(kind, transition, manifests.mark(), due, deadline);
    // Calls may be waiting for the room that urgent maintenance makes, and can use it at once.
    boolean urgent = kind == Proposal.Kind.MAINTENANCE && linger.isZero();
    waiting.add(urgent ? 0 : waiting.size(), proposal);
    wakeFor(due);
    expiry.runBy(deadline.max(due).plus(node.ports().grace()));
    return proposal.result();
  }

  /** Ends the calls that are overdue while a round hangs. The end of a round sees to the others. */
  private void expire() {
    for (Proposal<?> proposal : List.copyOf(waiting)) {
      MonotonicTime limit = proposal.deadline().plus(node.ports().grace());
      if (proposal.kind() != Proposal.Kind.CALL) {
        continue;
      }
      if (loop.hasPassed(limit)) {
        waiting.remove(proposal);
        proposal.fail(writing.contains(proposal) ? writer.undecided() : whyUnwritten(proposal));
      } else {
        expiry.runBy(limit);
      }
    }
  }

  private RuntimeException whyUnwritten(Proposal<?> late) {
    if (lastFault != null) {
      return lastFault;
    }
    boolean answering =
        !loop.hasPassed(manifests.confirmedAt().plus(node.options().timeout().dividedBy(2)));
    return answering ? overloaded(late) : node.ports().noAnswer(manifests.keys().manifest(0));
  }

  private void wakeFor(MonotonicTime due) {
    if (!running && !waiting.isEmpty()) {
      alarm.runBy(due.max(pausedUntil).max(manifests.writableAt()));
    }
  }

  private void startRound() {
    if (waiting.isEmpty()) {
      return;
    }
    running = true;
    boolean read = mustRead || !manifests.canWrite();
    mustRead = false;
    debug(
        () ->
            "a round begins, with %d operations waiting%s"
                .formatted(waiting.size(), read ? " and a read first" : ""));
    Futures.when(
        turns
            .await(
                read,
                waiting.stream()
                    .map(Proposal::deadline)
                    .reduce(MonotonicTime::min)
                    .orElse(loop.now()))
            .thenCompose(fresh -> objects.query(this::plan))
            .thenCompose(this::carryOut),
        done -> {
          failures = 0;
          lastFault = null;
          endRound(this::overloaded);
        },
        failure -> {
          debug(() -> "the round failed: " + failure.getMessage());
          if (Futures.isRetryable(failure)) {
            pausedUntil = loop.now().plus(node.ports().backoff(++failures));
            lastFault = failure;
            mustRead = true;
          } else {
            List.copyOf(waiting).forEach(proposal -> proposal.fail(failure));
          }
          endRound(late -> failure);
        });
  }

  private CommitPlan plan(ManifestState state, LoadedObjectReader reader) {
    Instant now = node.ports().now();
    return CommitPlan.of(
        waiting, manifests.confirmed(), () -> draft(state, reader, now), this::riders);
  }

  private List<Proposal<?>> riders(ManifestDraft draft) {
    int before = waiting.size();
    List.copyOf(observers).forEach(observer -> observer.committing(draft));
    return List.copyOf(waiting.subList(before, waiting.size()));
  }

  private ManifestDraft draft(ManifestState state, LoadedObjectReader reader, Instant now) {
    return new ManifestDraft(state, reader, node.limits(), now, id);
  }

  private CompletableFuture<Void> carryOut(CommitPlan plan) {
    debug(
        () ->
            "on commit %d, %d operations change it, %d only read it, and %d find no room"
                .formatted(
                    manifests.nextSequence() - 1,
                    plan.changes(),
                    plan.answers().size() - plan.changes(),
                    plan.deferred().size()));
    if (!plan.deferred().isEmpty()) {
      plan.deferred().forEach(proposal -> proposal.dueAt(loop.now().plus(FULL_MANIFEST_RETRY)));
      mustRead = true;
      onNoRoom.run();
    }
    if (plan.next().isEmpty()) {
      releaseConfirmed(plan);
      return Futures.done();
    }
    if (!manifests.canWrite()) {
      return Futures.done();
    }
    ManifestDraft.Outcome next = plan.next().get();
    MonotonicTime deadline =
        plan.answers().stream()
            .map(a -> a.proposal().deadline())
            .reduce(loop.now(), MonotonicTime::max);
    MonotonicTime began = loop.now();
    plan.answers().stream()
        .filter(Proposal.Answer::changedDraft)
        .forEach(answer -> writing.add(answer.proposal()));
    return Futures.recover(
        writer
            .commit(next.state(), turns.isBusy(), deadline)
            .thenAccept(
                won -> {
                  node.listener().onCommit(manifests.keys().queue(), won);
                  if (won) {
                    debug(() -> "committed in " + Durations.format(loop.now().since(began)));
                    turns.committed(began);
                    if (plan.count(Proposal.Kind.FORWARD) > 1) {
                      pausedUntil = began.plus(min(FLEET_INTERVAL, node.options().linger()));
                    }
                    onCommit.accept(
                        next.dropped(),
                        plan.count(Proposal.Kind.MAINTENANCE) < plan.answers().size());
                    plan.answers().forEach(answer -> answer.complete().run());
                  } else {
                    debug(() -> "another node won, so the operations are computed again");
                    losses++;
                    turns.lost(began);
                  }
                }),
        failure -> {
          if (!(failure instanceof UnknownOutcomeException)) {
            return failedFuture(failure);
          }
          // Those that changed nothing have nothing to be unsure of, and go round again.
          writing.forEach(proposal -> proposal.fail(failure));
          mustRead = true;
          return Futures.done();
        });
  }

  private void releaseConfirmed(CommitPlan plan) {
    for (Proposal.Answer answer : plan.answers()) {
      if (plan.confirmed().isAfter(answer.proposal().made())) {
        answer.complete().run();
      } else {
        mustRead = true;
      }
    }
  }

  private void endRound(Function<Proposal<?>, RuntimeException> whyLate) {
    MonotonicTime now = loop.now();
    for (Proposal<?> proposal : List.copyOf(waiting)) {
      if (!proposal.result().isDone() && proposal.deadline().isBefore(now)) {
        proposal.fail(whyLate.apply(proposal));
      }
    }
    waiting.removeIf(proposal -> proposal.result().isDone());
    writing.clear();
    if (waiting.isEmpty()) {
      expiry.cancel();
      turns.idle();
    }
    running = false;
    waiting.stream().map(Proposal::due).reduce(MonotonicTime::min).ifPresent(this::wakeFor);
  }

  private void debug(Supplier<String> event) {
    node.log().debug(() -> manifests.keys() + ": " + event.get());
  }

  private RuntimeException overloaded(Proposal<?> late) {
    return new OverloadedException(
        "no commit within " + Durations.format(node.options().timeout()) + ": " + late.obstacle());
  }
}
