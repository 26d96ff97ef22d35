package io.okuri.engine.worker;

import static java.util.Objects.requireNonNull;

import io.okuri.Durations;
import io.okuri.OkuriException;
import io.okuri.QueueNotFoundException;
import io.okuri.StaleReceiptException;
import io.okuri.UnknownOutcomeException;
import io.okuri.UnsafeStoreException;
import io.okuri.UnsupportedFormatException;
import io.okuri.engine.port.Alarm;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Loop;
import io.okuri.engine.port.Moment;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.queue.Stoppable;
import io.okuri.engine.shard.Claimed;
import io.okuri.engine.transition.Settle;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * One worker: takes each message from the {@link Intake}, through the {@link Backlog} and the
 * handler, to the {@link Settler}, under a lease throughout.
 *
 * <p>Each task is decided once, by whichever comes first: its handler's end, the loss of its lease,
 * its maximum run time, too long a wait for a handler, or the shutdown.
 */
public final class Foreman implements Stoppable {
  /** How long a cancelled call keeps its slot. */
  private static final Duration GRACE = Duration.ofSeconds(30);

  /**
   * A call waits for a thread of a lent executor for this long, or its run time if that is more.
   */
  private static final Duration LEAST_WAIT_FOR_A_THREAD = Duration.ofMinutes(5);

  /** Each call for a FIFO group waits for a commit, so only a few are worth claiming for. */
  private static final int CALLS_A_GROUP = 8;

  /** A call of the handler that has not returned, and so takes up a slot. */
  private record Call(List<Task> tasks, Moment submitted, Alarm limit) {}

  private final OpenQueue queue;
  private final Loop loop;
  private final WorkerSettings settings;
  private final Runner runner;
  private final Backlog backlog;
  private final Pace pace;
  private final Verdicts verdicts;
  private final Leases leases;
  private final Settler settler;
  private final Intake intake;
  private final Alarm hoarding;
  private final Alarm shutdown;

  private final Map<Runner.Run, Call> calls = new LinkedHashMap<>();
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private Optional<Moment> startBy = Optional.empty();
  private Optional<RuntimeException> lastFailure = Optional.empty();
  private Optional<RuntimeException> stoppedFor = Optional.empty();
  private long suspects;
  private boolean stopping;
  private boolean outOfTime;

  public Foreman(OpenQueue queue, WorkerSettings settings, Runner runner) {
    this.queue = queue;
    this.loop = queue.node().loop();
    this.settings = settings;
    this.runner = runner;
    this.backlog = new Backlog(queue.node().prefetched());
    this.pace = new Pace(settings.concurrency());
    this.verdicts = new Verdicts(queue, settings.backoff());
    this.leases = new Leases(queue.shards(), this::lose, this::abortIfLasting);
    this.settler = new Settler(queue, this::leaveGroup, this::forget, this::failed);
    this.intake =
        new Intake(queue, settings.until() == WorkerSettings.Until.STOPPED, new Appetite());
    this.hoarding = new Alarm(loop, this::advance);
    this.shutdown = new Alarm(loop, this::runOutOfTime);
  }

  @Override
  public CompletableFuture<Void> start() {
    intake.review();
    return stopped;
  }

  @Override
  public void stop() {
    if (!stopping) {
      stopping = true;
      intake.stop();
      giveBack(backlog.removeIf(task -> true));
      List.copyOf(calls.keySet()).forEach(this::withdraw);
      settler.hurry();
      shutdown.ringBy(loop.now().plus(settings.shutdownTimeout()));
      advance();
    }
  }

  private void admit(List<Claimed> messages) {
    giveBackHoard();
    if (queue.isFifo()) {
      giveBack(backlog.removeOvertakenBy(messages));
    }
    Instant now = queue.node().ports().now();
    Map<Long, List<Task>> claims = new LinkedHashMap<>();
    for (Claimed message : messages) {
      List<Task> claim = claims.computeIfAbsent(message.grant().token(), t -> new ArrayList<>());
      Task task =
          new Task(
              message,
              claim.isEmpty()
                  ? Deadlines.of(message.grant(), loop.now(), now)
                  : claim.get(0).deadlines());
      claim.add(task);
      backlog.add(task);
    }
    for (List<Task> claim : claims.values()) {
      Task first = claim.get(0);
      leases.add(claim);
      suspects += first.suspectWeight() * claim.size();
      startBy = Optional.of(startBy.orElse(first.startBy()).min(first.startBy()));
    }
    // However late they have come, those that a slot is free for start.
    startCalls();
    advance();
  }

  private void advance() {
    giveBackHoard();
    startCalls();
    startBy.ifPresent(hoarding::ringBy);
    intake.review();
    if (stopping && leases.size() == 0) {
      shutdown.cancel();
      hoarding.cancel();
      calls.values().forEach(call -> call.limit().cancel());
      Futures.relay(
          queue.movesEnded().thenRun(() -> stoppedFor.ifPresent(stopped::completeExceptionally)),
          stopped);
    }
  }

  private void giveBackHoard() {
    if (startBy.filter(loop::hasPassed).isPresent()) {
      List<Task> hoard = backlog.removeIf(task -> loop.hasPassed(task.startBy()));
      if (!hoard.isEmpty()) {
        pace.doubt();
        giveBack(hoard);
      }
      startBy = backlog.earliestStartBy();
    }
  }

  private void startCalls() {
    while (calls.size() < settings.concurrency()) {
      List<Task> tasks = backlog.take(settings.batch());
      if (tasks.isEmpty()) {
        return;
      }
      Runner.Run run = runner.start(tasks.stream().map(Task::message).toList());
      for (int i = 0; i < tasks.size(); i++) {
        int index = i;
        tasks.get(i).onCancel(() -> run.cancel(index));
      }
      Alarm limit = new Alarm(loop, () -> overrun(run));
      limit.ringBy(loop.now().plus(settings.maxRunTime()));
      calls.put(run, new Call(tasks, loop.now(), limit));
      Futures.when(run.outcomes(), outcomes -> ended(run, outcomes), this::abort);
    }
  }

  private void ended(Runner.Run run, List<Optional<HandlerFailure>> outcomes) {
    Call call = calls.remove(run);
    if (call == null) {
      return;
    }
    call.limit().cancel();
    run.startedAt().ifPresent(began -> pace.record(call.tasks(), loop.now().since(began)));
    Optional<Throwable> fatal =
        settings.stopOn().isEmpty() ? Optional.empty() : reasonToStop(call, outcomes);
    conclude(call.tasks(), i -> verdicts.of(call.tasks().get(i), outcomes.get(i)));
    if (fatal.isPresent() && stoppedFor.isEmpty()) {
      stoppedFor =
          Optional.of(
              new OkuriException(
                  "the worker stopped, since its handler threw " + fatal.get().getClass().getName(),
                  fatal.get()));
      stop();
    }
    advance();
  }

  private Optional<Throwable> reasonToStop(Call call, List<Optional<HandlerFailure>> outcomes) {
    return IntStream.range(0, outcomes.size())
        .filter(i -> !call.tasks().get(i).isDecided())
        .mapToObj(outcomes::get)
        .flatMap(Optional::stream)
        .map(HandlerFailure::thrown)
        .filter(thrown -> settings.stopOn().stream().anyMatch(type -> type.isInstance(thrown)))
        .findFirst();
  }

  /** Gives back a call's tasks if its handler has not been entered, and says whether it did. */
  private boolean withdraw(Runner.Run run) {
    if (!run.withdraw()) {
      return false;
    }
    Call call = requireNonNull(calls.remove(run));
    call.limit().cancel();
    conclude(call.tasks(), i -> Verdicts.GIVE_BACK);
    return true;
  }

  /** A call's time may be up: its wait for a thread, then its run time, and then its grace. */
  private void overrun(Runner.Run run) {
    Call call = requireNonNull(calls.get(run));
    String job = "the job for message " + call.tasks().get(0).id();
    Moment now = loop.now();
    Moment timeUp = run.startedAt().orElse(now).plus(settings.maxRunTime());
    Moment waitOver =
        call.submitted()
            .plus(Collections.max(List.of(LEAST_WAIT_FOR_A_THREAD, settings.maxRunTime())));
    if (!now.isBefore(waitOver) && withdraw(run)) {
      report(new OkuriException(job + " was given back, since its executor did not start it"));
    } else if (call.tasks().stream().allMatch(Task::isDecided)) {
      // A handler that ignores its cancellation must not stop the worker for good.
      calls.remove(run);
      report(new OkuriException(job + " ignores its cancellation, and has lost its slot"));
    } else if (now.isBefore(timeUp)) {
      call.limit().ringBy(timeUp);
    } else {
      String error = "it ran for longer than " + Durations.format(settings.maxRunTime());
      report(new OkuriException(job + " was cancelled, since " + error));
      cancel(call, task -> true, task -> verdicts.retry(task, error));
    }
    advance();
  }

  private void cancel(Call call, Predicate<Task> which, Function<Task, Settle.Verdict> verdict) {
    List<Task> tasks = call.tasks().stream().filter(t -> which.test(t) && !t.isDecided()).toList();
    tasks.forEach(Task::cancel);
    conclude(tasks, i -> verdict.apply(tasks.get(i)));
    if (call.tasks().stream().allMatch(Task::isDecided)) {
      call.limit().ringBy(loop.now().plus(GRACE));
    }
  }

  /**
   * Decides the tasks of one call. After one that is not acked, the rest of its group goes back.
   */
  private void conclude(List<Task> tasks, IntFunction<Settle.Verdict> verdictAt) {
    Set<Long> broken = new HashSet<>();
    for (int i = 0; i < tasks.size(); i++) {
      Task task = tasks.get(i);
      if (!task.isDecided()) {
        Settle.Verdict verdict =
            broken.contains(task.group()) ? Verdicts.GIVE_BACK : verdictAt.apply(i);
        task.decide();
        settler.settle(task, verdict);
        if (queue.isFifo() && !(verdict instanceof Settle.Ack) && broken.add(task.group())) {
          giveBack(backlog.removeGroup(task.group()));
        }
      }
    }
  }

  /** Another node has these now. They are given back all the same, which is refused as stale. */
  private void lose(List<Task> lost) {
    report(
        new StaleReceiptException(
            "a worker lost %d messages that it had claimed, such as %s: they were claimed again or purged"
                .formatted(lost.size(), lost.get(0).id())));
    queue.node().listener().onLeaseLost(queue.name(), lost.size());
    Set<Task> gone = new HashSet<>(lost);
    giveBack(backlog.removeIf(gone::contains));
    Set<Long> groups = new HashSet<>();
    lost.stream().filter(task -> queue.isFifo()).forEach(task -> groups.add(task.group()));
    for (Call call : calls.values()) {
      cancel(call, t -> gone.contains(t) || groups.contains(t.group()), t -> Verdicts.GIVE_BACK);
    }
    advance();
  }

  /** Its ack came too late. Another holder has its FIFO group, and begins with this message. */
  private void leaveGroup(Task overtaken) {
    giveBack(backlog.removeGroup(overtaken.group()));
  }

  private void giveBack(List<Task> unstarted) {
    unstarted.stream()
        .filter(Task::decide)
        .forEach(task -> settler.settle(task, Verdicts.GIVE_BACK));
  }

  private void forget(List<Task> settled) {
    for (Task task : settled) {
      if (leases.remove(task)) {
        suspects -= task.suspectWeight();
        backlog.settled(task);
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
    long cut =
        calls.values().stream()
            .flatMap(call -> call.tasks().stream())
            .filter(task -> !task.isDecided())
            .count();
    if (cut > 0) {
      report(
          new OkuriException(
              "a worker's shutdown timeout of %s ran out. Jobs cancelled and given back, with no attempt spent: %d"
                  .formatted(Durations.format(settings.shutdownTimeout()), cut)));
    }
    calls.values().forEach(call -> cancel(call, task -> true, task -> Verdicts.GIVE_BACK));
    shutdown.ringBy(queue.node().deadline(Duration.ZERO));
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

  private void report(RuntimeException fault) {
    queue.shards().get(0).report(fault);
  }

  @Override
  public void abort(RuntimeException reason) {
    stopping = true;
    if (stopped.completeExceptionally(reason)) {
      report(new OkuriException("a worker has stopped: " + reason.getMessage(), reason));
    }
    intake.stop();
    settler.abandon();
    backlog.removeIf(task -> true);

    List<Task> unsettled = leases.tasks();
    calls.keySet().forEach(Runner.Run::withdraw);
    unsettled.forEach(Task::cancel);
    unsettled.forEach(Task::decide);
    forget(unsettled);
  }

  private final class Appetite implements Intake.Eater {
    private int prefetch() {
      boolean full =
          room() < queue.node().limits().prefetchBytes() / 4 || queue.node().prefetched().isFull();
      return full
          ? 0
          : pace.prefetch(queue.shards().get(0).ring().state().settings().maxAttempts());
    }

    @Override
    public long room() {
      return Math.max(0, queue.node().limits().prefetchBytes() - backlog.bytes());
    }

    @Override
    public int appetite() {
      long slots = (long) (settings.concurrency() - calls.size()) * settings.batch();
      return (int) Math.min(slots + prefetch() - backlog.size(), Integer.MAX_VALUE);
    }

    @Override
    public boolean isHungry() {
      return appetite() > prefetch() / 4;
    }

    @Override
    public int perGroup() {
      return Math.min(
          settings.batch() + prefetch() / settings.concurrency(), CALLS_A_GROUP * settings.batch());
    }

    @Override
    public long suspects() {
      return suspects;
    }

    @Override
    public boolean holdsToken(long token) {
      return leases.hasToken(token);
    }

    @Override
    public boolean isQuiet() {
      return leases.size() == 0;
    }

    @Override
    public void feed(List<Claimed> messages) {
      admit(messages);
    }

    @Override
    public void foundNothing() {
      boolean empty = queue.shards().stream().allMatch(shard -> shard.ring().state().size() == 0);
      if (settings.until() == WorkerSettings.Until.IDLE
          || (settings.until() == WorkerSettings.Until.EMPTY && empty)) {
        stop();
      }
    }

    @Override
    public void failed(RuntimeException failure) {
      Foreman.this.failed(failure);
    }
  }
}
