package io.okuri.engine.shard;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Durations;
import io.okuri.OverloadedException;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.port.Alarm;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Loop;
import io.okuri.engine.port.Moment;
import io.okuri.engine.storage.Ring;
import io.okuri.engine.storage.Shelf;
import io.okuri.engine.transition.Draft;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Transition;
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
public final class Committer {
  /** How often a proposal that found no room looks again. */
  private static final Duration ROOM_INTERVAL = Duration.ofMillis(250);

  private final NodeContext node;
  private final Loop loop;
  private final Ring ring;
  private final Shelf shelf;
  private final BiConsumer<List<ObjectId>, Boolean> onCommit;
  private final Runnable onNoRoom;
  private final long id;
  private final Writer writer;
  private final Turns turns;
  private final Alarm alarm;
  private final Alarm expiry;
  private final List<Proposal<?>> waiting = new ArrayList<>();

  /** Those whose changes are in the write that is under way. */
  private final Set<Proposal<?>> writing = new LinkedHashSet<>();

  private @Nullable RuntimeException lastFault;

  private boolean running;
  private boolean mustRead;
  private int failures;
  private long losses;
  private Moment pausedUntil;

  Committer(
      NodeContext node,
      Ring ring,
      Shelf shelf,
      BiConsumer<List<ObjectId>, Boolean> onCommit,
      Runnable onNoRoom) {
    this.node = node;
    this.loop = node.loop();
    this.ring = ring;
    this.shelf = shelf;
    this.onCommit = onCommit;
    this.onNoRoom = onNoRoom;
    this.id = node.ports().random().nextLong();
    this.writer = new Writer(node, ring, id);
    this.turns = new Turns(node, ring, id);
    this.alarm = new Alarm(loop, this::startRound);
    this.expiry = new Alarm(loop, this::expire);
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

  <R> CompletableFuture<R> submit(
      Supplier<Transition<R>> transition, Duration linger, Moment deadline) {
    return submit(Proposal.Kind.CALL, transition, linger, deadline);
  }

  <R> CompletableFuture<R> submitClaim(Supplier<Transition<R>> transition) {
    return submit(Proposal.Kind.CLAIM, transition, Duration.ZERO, node.deadline(Duration.ZERO));
  }

  <R> CompletableFuture<R> submitChore(Transition<R> transition, Duration linger) {
    return submit(Proposal.Kind.CHORE, () -> transition, linger, node.deadline(linger));
  }

  /** Ends the linger of all that is waiting. */
  public void hurry() {
    Moment now = loop.now();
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
  public Draft draft(ShardState state, Library library) {
    return draft(state, library, node.ports().now());
  }

  /** Notes operations that suggest that this node will be back for another commit at once. */
  void expectMoreLike(int operations) {
    turns.count(operations);
  }

  private <R> CompletableFuture<R> submit(
      Proposal.Kind kind, Supplier<Transition<R>> transition, Duration linger, Moment deadline) {
    Moment due = loop.now().plus(node.errands().isClosing() ? Duration.ZERO : linger);
    Proposal<R> proposal = new Proposal<>(kind, transition, ring.mark(), due, deadline);
    waiting.add(proposal);
    wakeFor(due);
    expiry.ringBy(deadline.max(due).plus(node.ports().grace()));
    return proposal.result();
  }

  /** Ends the calls that are overdue while a round hangs. The end of a round sees to the others. */
  private void expire() {
    for (Proposal<?> proposal : List.copyOf(waiting)) {
      Moment limit = proposal.deadline().plus(node.ports().grace());
      if (proposal.kind() != Proposal.Kind.CALL) {
        continue;
      }
      if (loop.hasPassed(limit)) {
        waiting.remove(proposal);
        proposal.fail(writing.contains(proposal) ? writer.undecided() : whyUnwritten(proposal));
      } else {
        expiry.ringBy(limit);
      }
    }
  }

  private RuntimeException whyUnwritten(Proposal<?> late) {
    if (lastFault != null) {
      return lastFault;
    }
    boolean answering =
        !loop.hasPassed(ring.confirmedAt().plus(node.options().timeout().dividedBy(2)));
    return answering ? overloaded(late) : node.ports().noAnswer(ring.keys().manifest(0));
  }

  private void wakeFor(Moment due) {
    if (!running && !waiting.isEmpty()) {
      alarm.ringBy(due.max(pausedUntil).max(ring.writableAt()));
    }
  }

  private void startRound() {
    running = true;
    boolean read = mustRead || !ring.canWrite();
    mustRead = false;
    Futures.when(
        turns
            .await(read)
            .thenCompose(fresh -> shelf.consult(this::plan))
            .thenCompose(this::carryOut),
        done -> {
          failures = 0;
          lastFault = null;
          endRound(this::overloaded);
        },
        failure -> {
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

  private Plan plan(ShardState state, Library library) {
    Instant now = node.ports().now();
    return Plan.of(List.copyOf(waiting), ring.confirmed(), () -> draft(state, library, now));
  }

  private Draft draft(ShardState state, Library library, Instant now) {
    return new Draft(state, library, node.limits(), now, id);
  }

  private CompletableFuture<Void> carryOut(Plan plan) {
    if (!plan.deferred().isEmpty()) {
      plan.deferred().forEach(proposal -> proposal.dueAt(loop.now().plus(ROOM_INTERVAL)));
      mustRead = true;
      onNoRoom.run();
    }
    if (plan.next().isEmpty()) {
      releaseConfirmed(plan);
      return Futures.done();
    }
    if (!ring.canWrite()) {
      return Futures.done();
    }
    Draft.Outcome next = plan.next().get();
    Moment deadline =
        plan.answers().stream().map(a -> a.proposal().deadline()).reduce(loop.now(), Moment::max);
    Moment began = loop.now();
    plan.answers().stream()
        .filter(Proposal.Answer::changedDraft)
        .forEach(answer -> writing.add(answer.proposal()));
    return Futures.recover(
        writer
            .commit(next.state(), turns.isBusy(), deadline)
            .thenAccept(
                won -> {
                  node.listener().onCommit(ring.keys().queue(), won);
                  if (won) {
                    turns.committed(began);
                    onCommit.accept(
                        next.dropped(),
                        plan.answers().stream()
                            .anyMatch(a -> a.proposal().kind() != Proposal.Kind.CHORE));
                    plan.answers().forEach(answer -> answer.release().run());
                  } else {
                    losses++;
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

  private void releaseConfirmed(Plan plan) {
    for (Proposal.Answer answer : plan.answers()) {
      if (plan.confirmed().isAfter(answer.proposal().made())) {
        answer.release().run();
      } else {
        mustRead = true;
      }
    }
  }

  private void endRound(Function<Proposal<?>, RuntimeException> whyLate) {
    Moment now = loop.now();
    for (Proposal<?> proposal : List.copyOf(waiting)) {
      if (!proposal.result().isDone() && proposal.deadline().isBefore(now)) {
        proposal.fail(whyLate.apply(proposal));
      }
    }
    waiting.removeIf(proposal -> proposal.result().isDone());
    writing.clear();
    if (waiting.isEmpty()) {
      expiry.cancel();
    }
    running = false;
    waiting.stream().map(Proposal::due).reduce(Moment::min).ifPresent(this::wakeFor);
  }

  private RuntimeException overloaded(Proposal<?> late) {
    return new OverloadedException(
        "no commit within " + Durations.format(node.options().timeout()) + ": " + late.obstacle());
  }
}
