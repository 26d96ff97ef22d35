package io.okuri.engine.worker;

import io.okuri.Durations;
import io.okuri.OkuriException;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueSettings;
import io.okuri.StaleReceiptException;
import io.okuri.UnknownOutcomeException;
import io.okuri.UnsafeStoreException;
import io.okuri.UnsupportedFormatException;
import io.okuri.engine.context.BackgroundWork;
import io.okuri.engine.manifest.SettingsRules;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A worker's part for one queue: takes each message from the {@link Prefetcher}, through the {@link
 * TaskQueue} and the handler, to the {@link SettlementBatcher}, under a lease throughout.
 *
 * <p>Each task is decided once, by whichever comes first: its handler's end, the loss of its lease,
 * its maximum run time, too long a wait for a handler, a cancel before it has started, or the
 * shutdown.
 */
final class WorkerLoop implements RunningCalls.Owner {
  /** Each call for a FIFO group waits for a commit, so only a few are worth claiming for. */
  private static final int CALLS_A_GROUP = 8;

  private final WorkerGroup group;
  private final Capacity capacity = new Capacity();
  private final OpenQueue queue;
  private final EventLoop loop;
  private final WorkerSettings settings;

  private final TaskQueue unstartedTasks;
  private final PrefetchEstimator estimator;
  private final RetryPolicy retryPolicy;
  private final LeaseRenewer leases;
  private final ClaimWatcher watcher;
  private final SettlementBatcher settlements;
  private final Prefetcher prefetcher;
  private final CoalescingTimer startDeadline;
  private final CoalescingTimer shutdown;

  private final RunningCalls calls;
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private Optional<MonotonicTime> startBy = Optional.empty();
  private Optional<RuntimeException> lastFailure = Optional.empty();
  private Optional<RuntimeException> stoppedFor = Optional.empty();
  private long suspects;
  private boolean starting = true;
  private boolean stopping;
  private boolean outOfTime;

  WorkerLoop(
      WorkerGroup group,
      OpenQueue queue,
      int weight,
      WorkerSettings settings,
      HandlerRunner runner) {
    this.group = group;
    this.queue = queue;
    this.loop = queue.node().loop();
    this.settings = settings;

    this.unstartedTasks = new TaskQueue(queue.node().prefetched());
    this.estimator = new PrefetchEstimator(settings.concurrency());
    this.retryPolicy = new RetryPolicy(queue, settings.backoff());
    this.calls = new RunningCalls(loop, runner, settings.maxRunTime(), retryPolicy, this);
    this.leases = new LeaseRenewer(queue, this::lose, this::abortIfLasting);
    this.watcher = new ClaimWatcher(queue, leases, this::cancelForUser, this::abortIfLasting);
    boolean endless = settings.until() == WorkerSettings.Until.STOPPED;
    this.settlements =
        new SettlementBatcher(queue, endless, this::leaveGroup, this::forget, this::failed);
    this.prefetcher = new Prefetcher(queue, endless, capacity);
    this.startDeadline = new CoalescingTimer(loop, this::advance);
    this.shutdown = new CoalescingTimer(loop, this::runOutOfTime);
    group.slots().join(capacity, weight);
  }

  CompletableFuture<Void> start() {
    prefetcher.review();
    return stopped;
  }

  /** Comes before a stop, so that a slot which another queue's stop frees is not used. */
  void stopStarting() {
    starting = false;
  }

  void stop() {
    if (!stopping) {
      stopping = true;
      prefetcher.stop();
      giveBack(unstartedTasks.removeIf(task -> true));
      calls.withdrawIfAny(task -> true);
      settlements.hurry();
      shutdown.runBy(loop.now().plus(settings.shutdownTimeout()));
      advance();
    }
  }

  private void admit(List<ClaimedMessage> messages) {
    group.worked();
    giveBackUnstarted();
    if (queue.isFifo()) {
      giveBack(unstartedTasks.removeOvertakenBy(messages));
    }
    Instant now = queue.node().ports().now();
    Map<Long, List<WorkerTask>> claims = new LinkedHashMap<>();
    for (ClaimedMessage message : messages) {
      List<WorkerTask> claim =
          claims.computeIfAbsent(message.grant().token(), t -> new ArrayList<>());
      WorkerTask task =
          new WorkerTask(
              message,
              queue.ordering(),
              claim.isEmpty()
                  ? ClaimDeadlines.of(message.grant(), loop.now(), now)
                  : claim.get(0).deadlines());
      claim.add(task);
      unstartedTasks.add(task);
    }
    for (List<WorkerTask> claim : claims.values()) {
      WorkerTask first = claim.get(0);
      leases.add(claim);
      suspects += first.suspectWeight() * claim.size();
      startBy = Optional.of(startBy.orElse(first.startBy()).min(first.startBy()));
    }
    watcher.watch();
    // However late they have come, those that a slot is free for start.
    startCalls();
    advance();
  }

  @Override
  public void advance() {
    giveBackUnstarted();
    startCalls();
    startBy.ifPresent(startDeadline::runBy);
    prefetcher.review();
    if (stopping && leases.size() == 0) {
      shutdown.cancel();
      startDeadline.cancel();
      calls.stopTimers();
      Futures.relay(
          queue.movesEnded().thenRun(() -> stoppedFor.ifPresent(stopped::completeExceptionally)),
          stopped);
    }
  }

  private void giveBackUnstarted() {
    if (startBy.filter(loop::hasPassed).isPresent()) {
      List<WorkerTask> unstarted = unstartedTasks.removeIf(task -> loop.hasPassed(task.startBy()));
      if (!unstarted.isEmpty()) {
        estimator.doubt();
        giveBack(unstarted);
      }
      startBy = unstartedTasks.earliestStartBy();
    }
  }

  private void startCalls() {
    group.slots().fill(capacity);
  }

  @Override
  public void ended(
      HandlerRunner.Run run, List<WorkerTask> tasks, List<Optional<HandlerFailure>> outcomes) {
    run.startedAt().ifPresent(began -> estimator.record(tasks, loop.now().since(began)));
    Optional<Throwable> fatal =
        settings.stopOn().isEmpty() ? Optional.empty() : reasonToStop(tasks, outcomes);
    Optional<Duration> holdBack = RetryPolicy.holdBackIn(tasks, outcomes);
    conclude(tasks, i -> retryPolicy.of(tasks.get(i), outcomes.get(i)));
    holdBack.ifPresent(this::holdBack);
    if (fatal.isPresent() && stoppedFor.isEmpty()) {
      stoppedFor =
          Optional.of(
              new OkuriException(
                  "the worker stopped, since its handler threw " + fatal.get().getClass().getName(),
                  fatal.get()));
      group.stop();
    }
    advance();
  }

  /** It claims nothing until the commit has stopped other nodes too. */
  private void holdBack(Duration time) {
    giveBack(unstartedTasks.removeIf(task -> true));
    estimator.doubt();
    CompletableFuture<?> held = queue.admin().holdBack(time);
    queue.node().pending().add(held);
    prefetcher.restUntil(held);
    Futures.when(held, committed -> {}, this::failed);
  }

  private Optional<Throwable> reasonToStop(
      List<WorkerTask> tasks, List<Optional<HandlerFailure>> outcomes) {
    return IntStream.range(0, outcomes.size())
        .filter(i -> !tasks.get(i).isDecided() && !tasks.get(i).isCancelledByUser())
        .mapToObj(outcomes::get)
        .flatMap(Optional::stream)
        .map(HandlerFailure::thrown)
        .filter(thrown -> settings.stopOn().stream().anyMatch(type -> type.isInstance(thrown)))
        .findFirst();
  }

  /** After a task that is not acked, the rest of its FIFO group goes back. */
  @Override
  public void conclude(List<WorkerTask> tasks, IntFunction<Settle.Verdict> verdictAt) {
    Set<Long> broken = new HashSet<>();
    for (int i = 0; i < tasks.size(); i++) {
      WorkerTask task = tasks.get(i);
      if (!task.isDecided()) {
        Settle.Verdict verdict =
            broken.contains(task.group()) ? RetryPolicy.GIVE_BACK : verdictAt.apply(i);
        task.decide();
        settlements.settle(task, verdict);
        if (queue.isFifo() && !(verdict instanceof Settle.Ack) && broken.add(task.group())) {
          giveBack(unstartedTasks.removeGroup(task.group()));
        }
      }
    }
  }

  /** Those that have not started are given back, which their marks turn into a cancellation. */
  private void cancelForUser(List<WorkerTask> marked) {
    marked.forEach(WorkerTask::cancelForUser);
    giveBack(unstartedTasks.removeIf(WorkerTask::isCancelledByUser));
    calls.withdrawIfAny(WorkerTask::isCancelledByUser);
    advance();
  }

  /** Another node has these now. They are given back all the same, which is refused as stale. */
  private void lose(List<WorkerTask> lost) {
    report(
        new StaleReceiptException(
            "a worker lost %d messages that it had claimed, such as %s: they were claimed again, cancelled or purged"
                .formatted(lost.size(), lost.get(0).id())));
    queue.node().listener().onLeaseLost(queue.name(), lost.size());
    Set<WorkerTask> gone = new HashSet<>(lost);
    giveBack(unstartedTasks.removeIf(gone::contains));
    Set<Long> groups = new HashSet<>();
    lost.stream().filter(task -> queue.isFifo()).forEach(task -> groups.add(task.group()));
    calls.cancelAndGiveBack(task -> gone.contains(task) || groups.contains(task.group()));
    advance();
  }

  /** Its ack came too late. Another holder has its FIFO group, and begins with this message. */
  private void leaveGroup(WorkerTask overtaken) {
    giveBack(unstartedTasks.removeGroup(overtaken.group()));
  }

  private void giveBack(List<WorkerTask> unstarted) {
    unstarted.stream()
        .filter(WorkerTask::decide)
        .forEach(task -> settlements.settle(task, RetryPolicy.GIVE_BACK));
  }

  private void forget(List<WorkerTask> settled) {
    group.worked();
    for (WorkerTask task : settled) {
      if (leases.remove(task)) {
        suspects -= task.suspectWeight();
        unstartedTasks.settled(task);
      }
    }
    advance();
  }

  /** First the handlers' time runs out, and then the store's. */
  private void runOutOfTime() {
    if (outOfTime) {
      abort(
          new UnknownOutcomeException(
              "the worker stopped with %d messages unsettled, which may be delivered again"
                  .formatted(leases.size()),
              lastFailure.orElse(null)));
      return;
    }
    outOfTime = true;
    long cut = calls.undecidedTasks();
    if (cut > 0) {
      report(
          new OkuriException(
              "a worker's shutdown timeout of %s ran out. Jobs cancelled and given back, with no attempt spent: %d"
                  .formatted(Durations.format(settings.shutdownTimeout()), cut)));
    }
    calls.cancelAndGiveBack(task -> true);
    shutdown.runBy(queue.node().deadline(Duration.ZERO));
  }

  private void failed(RuntimeException failure) {
    if (!abortIfLasting(failure)) {
      lastFailure = Optional.of(failure);
      report(failure);
    }
  }

  /** Most faults pass, even a refusal while credentials rotate. These do not. */
  private boolean abortIfLasting(RuntimeException failure) {
    boolean lasting =
        failure instanceof QueueNotFoundException
            || failure instanceof UnsafeStoreException
            || failure instanceof UnsupportedFormatException;
    if (lasting) {
      abort(failure);
    }
    return lasting;
  }

  @Override
  public void report(RuntimeException fault) {
    new BackgroundWork(queue.node(), queue.name()).report(fault);
  }

  @Override
  public void abort(RuntimeException reason) {
    stopping = true;
    if (stopped.completeExceptionally(reason)) {
      report(new OkuriException("a worker has stopped: " + reason.getMessage(), reason));
    }
    prefetcher.stop();
    settlements.abandon();
    unstartedTasks.removeIf(task -> true);

    List<WorkerTask> unsettled = leases.tasks();
    calls.abandon();
    unsettled.forEach(WorkerTask::cancel);
    unsettled.forEach(WorkerTask::decide);
    forget(unsettled);
  }

  private final class Capacity implements Prefetcher.Worker, HandlerSlots.User {
    private int prefetch() {
      QueueSettings known = queue.shards().get(0).state().settings();
      boolean full =
          room() < queue.node().limits().prefetchBytes() / 4 || queue.node().prefetched().isFull();
      return full ? 0 : (int) (estimator.prefetch(known) * group.slots().partOf(this));
    }

    @Override
    public boolean startCall() {
      boolean has = hasTask();
      if (has) {
        calls.start(unstartedTasks.take(settings.batch()));
      }
      return has;
    }

    @Override
    public boolean hasTask() {
      return starting && unstartedTasks.hasFree() && !settlements.isBackedUp();
    }

    @Override
    public boolean expectsTasks() {
      return starting && unstartedTasks.size() == 0 && prefetcher.expectsMore();
    }

    @Override
    public int calls() {
      return calls.size();
    }

    @Override
    public void slotsChanged() {
      prefetcher.review();
    }

    @Override
    public void stoppedExpecting() {
      advance();
    }

    @Override
    public long room() {
      return Math.max(0, queue.node().limits().prefetchBytes() - unstartedTasks.bytes());
    }

    @Override
    public int messagesWanted() {
      long slots = (long) group.slots().free() * settings.batch();
      return (int) Math.min(slots + prefetch() - unstartedTasks.size(), Integer.MAX_VALUE);
    }

    @Override
    public boolean wantsMore() {
      return messagesWanted() > prefetch() / 4 && !settlements.isBackedUp();
    }

    @Override
    public int perGroup() {
      return Math.min(
          settings.batch() + prefetch() / settings.concurrency(), CALLS_A_GROUP * settings.batch());
    }

    @Override
    public boolean sharesSlots() {
      return group.slots().areShared();
    }

    @Override
    public boolean mustNotClaim() {
      return sharesSlots()
          && messagesWanted() <= 0
          && SettingsRules.hasLimits(queue.shards().get(0).state().settings());
    }

    @Override
    public long suspects() {
      return suspects;
    }

    @Override
    public Positions tokens() {
      return leases.tokens();
    }

    @Override
    public boolean isQuiet() {
      return leases.size() == 0;
    }

    @Override
    public void accept(List<ClaimedMessage> messages) {
      admit(messages);
    }

    @Override
    public void foundNothing() {
      if (settings.until() == WorkerSettings.Until.IDLE) {
        group.foundDrained(WorkerLoop.this);
      } else if (settings.until() == WorkerSettings.Until.EMPTY) {
        Futures.when(
            queue.wasEmpty(),
            empty -> {
              if (empty && isQuiet()) {
                group.foundDrained(WorkerLoop.this);
              }
            },
            this::failed);
      }
    }

    @Override
    public void failed(RuntimeException failure) {
      WorkerLoop.this.failed(failure);
    }
  }
}
