package io.okuri.engine.move;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.DeadLetter;
import io.okuri.OkuriException;
import io.okuri.QueueName;
import io.okuri.engine.context.BackgroundWork;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.MessageRecord;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.read.ExtentWalk;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.ReadBudget;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.MoveTransitions;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Finishes the moves that one shard's manifest has marked, whichever node marked them. */
public final class MessageMover {
  private static final Duration RETRY = Duration.ofSeconds(30);
  private static final int SEGMENTS_A_STEP = 32;

  /** Dead letters may create their target, so they do not share a step with other messages. */
  private record Route(QueueName target, boolean dead) {
    static Route of(Hold hold) {
      Hold.Leaving leaving = (Hold.Leaving) hold.status();
      return new Route(leaving.target(), leaving.error().isPresent());
    }
  }

  private record Load(long lane, Positions positions, List<MessageRecord> records) {}

  private final Shard shard;
  private final NodeContext node;
  private final BackgroundWork background;
  private final long incarnation;
  private final MoveTarget.Directory targets;
  private final CoalescingTimer retry;
  private final Map<Route, MonotonicTime> restingUntil = new HashMap<>();
  private final Map<Route, RuntimeException> failures = new LinkedHashMap<>();
  private CompletableFuture<Void> round = Futures.done();

  public MessageMover(
      NodeContext node, Shard shard, long incarnation, MoveTarget.Directory targets) {
    this.background = new BackgroundWork(node, shard.keys().queue());
    this.shard = shard;
    this.node = node;
    this.incarnation = incarnation;
    this.targets = targets;
    this.retry = new CoalescingTimer(node.loop(), this::review);
  }

  /** Starts on this node's own marks, and on those whose node has had its time. */
  public void review() {
    if (round.isDone() && next(this::isOurs).isPresent()) {
      start(this::isOurs);
    }
  }

  /** Reviews, and completes when the moves that are then under way have ended. */
  public CompletableFuture<Void> finishOwn() {
    review();
    return idle();
  }

  /** Completes when the moves that are under way have ended, well or badly. */
  public CompletableFuture<Void> idle() {
    return round;
  }

  /** Tries now the marks for some targets, and gives the reason if any could not be finished. */
  CompletableFuture<Optional<RuntimeException>> finish(Predicate<QueueName> target) {
    if (!round.isDone()) {
      return round.thenCompose(over -> finish(target));
    }
    restingUntil.keySet().removeIf(route -> target.test(route.target()));
    failures.clear();
    start(hold -> target.test(Route.of(hold).target()) || isOurs(hold));
    return round.thenApply(
        over ->
            failures.entrySet().stream()
                .filter(failure -> target.test(failure.getKey().target()))
                .map(Map.Entry::getValue)
                .findFirst());
  }

  /** Whether a mark's move failed when it was last tried. */
  boolean isStuck(Hold mark) {
    return isResting(Route.of(mark));
  }

  private void start(Predicate<Hold> wanted) {
    round = new CompletableFuture<>();
    background.run(round);
    Futures.relay(
        Futures.repeat(
            node.loop(),
            () -> next(wanted).map(this::move).orElseGet(() -> completedFuture(false))),
        round);
  }

  private boolean isOurs(Hold hold) {
    return ((Hold.Leaving) hold.status()).holder().writer() == shard.writerId()
        || !hold.hidden().contains(node.ports().now());
  }

  private Optional<Hold> next(Predicate<Hold> wanted) {
    ManifestState state = shard.state();
    return state.holds().keySet().stream()
        .filter(hold -> hold.isLeaving() && state.definition().incarnation() == incarnation)
        .filter(hold -> wanted.test(hold) && !isResting(Route.of(hold)))
        .filter(hold -> !readable(state, hold.lane(), hold::equals).isEmpty())
        .findFirst();
  }

  private boolean isResting(Route route) {
    MonotonicTime until = restingUntil.get(route);
    return until != null && !node.loop().hasPassed(until);
  }

  /** Takes one step along a hold's route. A failure holds up that route alone. */
  private CompletableFuture<Boolean> move(Hold hold) {
    Route route = Route.of(hold);
    CompletableFuture<Long> moved =
        (route.dead()
                ? targets.findDeadLetterQueue(route.target(), shard.state().settings().format())
                : targets.find(route.target()))
            .thenCompose(
                target ->
                    shard
                        .query(
                            (state, reader) -> load(state, reader, firstLane(state, hold), route))
                        .thenCompose(load -> target.accept(load.records()).thenApply(in -> load)))
            .thenCompose(
                load ->
                    shard.submit(
                        MoveTransitions.retire(incarnation, load.lane(), load.positions())));
    return moved.handle(
        (count, failure) -> {
          if (failure != null) {
            rest(route, Futures.unwrap(failure));
          } else if (route.dead() && count > 0) {
            node.listener().onDeadLetters(shard.keys().queue(), count.intValue());
          }
          return true;
        });
  }

  /** A FIFO group's messages in the log go before those in its own lane, whoever marked them. */
  private long firstLane(ManifestState state, Hold mark) {
    boolean logFirst =
        state.settings().fifo()
            && !readable(
                    state,
                    Lane.LOG_ID,
                    hold -> hold.isLeaving() && Route.of(hold).equals(Route.of(mark)))
                .isEmpty();
    return logFirst ? Lane.LOG_ID : mark.lane();
  }

  /** The first of a route's messages, across its holds, so that a group stays in order. */
  private Load load(ManifestState state, LoadedObjectReader reader, long laneId, Route route) {
    Predicate<Hold> onRoute = hold -> hold.isLeaving() && Route.of(hold).equals(route);
    Lane lane = state.lane(laneId).orElse(Lane.empty(laneId));
    Positions all = readable(state, laneId, onRoute).take(node.limits().batchKeys());
    Positions some = new ReadBudget(node.limits()).affordable(lane, all);
    RecordReadResult reading =
        RecordReadResult.of(ExtentWalk.over(lane, some, SEGMENTS_A_STEP, reader), reader);
    reading.losses().forEach(shard::avoid);
    Positions read =
        Positions.of(reading.found().stream().mapToLong(RecordReadResult.Found::position));
    Map<Long, DeadLetter> deadLetters = new HashMap<>();
    state
        .holds()
        .forEach(
            (hold, positions) -> {
              if (hold.lane() == laneId && onRoute.test(hold)) {
                deadLetterOf(hold)
                    .ifPresent(
                        deadLetter ->
                            positions.intersect(read).stream()
                                .forEach(p -> deadLetters.put(p, deadLetter)));
              }
            });
    return new Load(
        laneId,
        read,
        reading.found().stream()
            .map(
                found ->
                    found.record().moved(Optional.ofNullable(deadLetters.get(found.position()))))
            .toList());
  }

  private Optional<DeadLetter> deadLetterOf(Hold hold) {
    return ((Hold.Leaving) hold.status())
        .error()
        .map(error -> new DeadLetter(shard.keys().queue(), hold.attempts(), error));
  }

  private Positions readable(ManifestState state, long lane, Predicate<Hold> kind) {
    return state.held(lane, kind).minus(shard.unreadable().getOrDefault(lane, Positions.NONE));
  }

  private void rest(Route route, RuntimeException failure) {
    MonotonicTime until = node.loop().now().plus(RETRY);
    restingUntil.put(route, until);
    retry.runBy(until);
    OkuriException fault =
        new OkuriException(
            "messages stay in %s, since they could not be moved to %s: %s"
                .formatted(shard.keys().queue(), route.target(), failure.getMessage()),
            failure);
    failures.put(route, fault);
    background.report(fault);
  }
}
