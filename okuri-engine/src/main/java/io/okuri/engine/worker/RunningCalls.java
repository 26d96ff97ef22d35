package io.okuri.engine.worker;

import static io.okuri.engine.value.Comparables.max;
import static java.util.Objects.requireNonNull;

import io.okuri.Durations;
import io.okuri.OkuriException;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.transition.Settle;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** The calls of a handler that take up a worker's slots, and the time limits on each. */
final class RunningCalls {
  /** How long a cancelled call keeps its slot. */
  private static final Duration GRACE = Duration.ofSeconds(30);

  /**
   * A call waits for a thread of a lent executor for this long, or its run time if that is more.
   */
  private static final Duration LEAST_WAIT_FOR_A_THREAD = Duration.ofMinutes(5);

  /** The worker whose calls these are. */
  interface Owner {
    /** Hears that a handler has ended, with an outcome for each of its tasks. */
    void ended(
        HandlerRunner.Run run, List<WorkerTask> tasks, List<Optional<HandlerFailure>> outcomes);

    /** Settles those of one call's tasks that are not decided yet. */
    void conclude(List<WorkerTask> tasks, IntFunction<Settle.Verdict> verdictAt);

    void report(RuntimeException fault);

    void abort(RuntimeException reason);

    /** Hears that a time limit may have freed a slot. */
    void advance();
  }

  private record Call(List<WorkerTask> tasks, MonotonicTime submitted, CoalescingTimer limit) {}

  private final EventLoop loop;
  private final HandlerRunner runner;
  private final Duration maxRunTime;
  private final RetryPolicy retryPolicy;
  private final Owner owner;
  private final Map<HandlerRunner.Run, Call> calls = new LinkedHashMap<>();

  RunningCalls(
      EventLoop loop,
      HandlerRunner runner,
      Duration maxRunTime,
      RetryPolicy retryPolicy,
      Owner owner) {
    this.loop = loop;
    this.runner = runner;
    this.maxRunTime = maxRunTime;
    this.retryPolicy = retryPolicy;
    this.owner = owner;
  }

  int size() {
    return calls.size();
  }

  long undecidedTasks() {
    return calls.values().stream()
        .flatMap(call -> call.tasks().stream())
        .filter(task -> !task.isDecided())
        .count();
  }

  void start(List<WorkerTask> tasks) {
    HandlerRunner.Run run = runner.start(tasks.stream().map(WorkerTask::message).toList());
    for (int i = 0; i < tasks.size(); i++) {
      tasks.get(i).startIn(run, i);
    }
    CoalescingTimer limit = new CoalescingTimer(loop, () -> overrun(run));
    limit.runBy(loop.now().plus(maxRunTime));
    calls.put(run, new Call(tasks, loop.now(), limit));
    Futures.when(run.outcomes(), outcomes -> ended(run, outcomes), owner::abort);
  }

  /** Gives back the calls that have such a task, unless their handler has been entered. */
  void withdrawIfAny(Predicate<WorkerTask> which) {
    new LinkedHashMap<>(calls)
        .forEach(
            (run, call) -> {
              if (call.tasks().stream().anyMatch(which)) {
                withdraw(run);
              }
            });
  }

  /** Cancels these tasks in every call, and gives them back with no attempt spent. */
  void cancelAndGiveBack(Predicate<WorkerTask> which) {
    calls.values().forEach(call -> cancel(call, which, task -> RetryPolicy.GIVE_BACK));
  }

  /** Keeps the handlers that have not been entered from starting, and settles nothing. */
  void abandon() {
    calls.keySet().forEach(HandlerRunner.Run::withdraw);
  }

  void stopTimers() {
    calls.values().forEach(call -> call.limit().cancel());
  }

  private void ended(HandlerRunner.Run run, List<Optional<HandlerFailure>> outcomes) {
    Call call = calls.remove(run);
    if (call != null) {
      call.limit().cancel();
      owner.ended(run, call.tasks(), outcomes);
    }
  }

  /** Gives back a call's tasks if its handler has not been entered, and says whether it did. */
  private boolean withdraw(HandlerRunner.Run run) {
    if (!run.withdraw()) {
      return false;
    }
    Call call = requireNonNull(calls.remove(run));
    call.limit().cancel();
    owner.conclude(call.tasks(), i -> RetryPolicy.GIVE_BACK);
    return true;
  }

  /** A call's time may be up: its wait for a thread, then its run time, and then its grace. */
  private void overrun(HandlerRunner.Run run) {
    Call call = requireNonNull(calls.get(run));
    String job = "the job for message " + call.tasks().get(0).id();
    MonotonicTime now = loop.now();
    MonotonicTime timeUp = run.startedAt().orElse(now).plus(maxRunTime);
    MonotonicTime waitOver = call.submitted().plus(max(LEAST_WAIT_FOR_A_THREAD, maxRunTime));
    if (!now.isBefore(waitOver) && withdraw(run)) {
      owner.report(
          new OkuriException(job + " was given back, since its executor did not start it"));
    } else if (call.tasks().stream().allMatch(WorkerTask::isDecided)) {
      // A handler that ignores its cancellation must not stop the worker for good.
      calls.remove(run);
      owner.report(new OkuriException(job + " ignores its cancellation, and has lost its slot"));
    } else if (now.isBefore(timeUp)) {
      call.limit().runBy(timeUp);
    } else {
      String error = "it ran for longer than " + Durations.format(maxRunTime);
      owner.report(new OkuriException(job + " was cancelled, since " + error));
      cancel(call, task -> true, task -> retryPolicy.retry(task, error));
    }
    owner.advance();
  }

  private void cancel(
      Call call, Predicate<WorkerTask> which, Function<WorkerTask, Settle.Verdict> verdict) {
    List<WorkerTask> tasks =
        call.tasks().stream().filter(t -> which.test(t) && !t.isDecided()).toList();
    tasks.forEach(WorkerTask::cancel);
    owner.conclude(tasks, i -> verdict.apply(tasks.get(i)));
    if (call.tasks().stream().allMatch(WorkerTask::isDecided)) {
      call.limit().runBy(loop.now().plus(GRACE));
    }
  }
}
