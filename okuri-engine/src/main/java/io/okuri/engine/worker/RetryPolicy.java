package io.okuri.engine.worker;

import io.okuri.PermanentFailureException;
import io.okuri.RetryLaterException;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.transition.Settle;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Turns what a handler did into what should become of its message. */
final class RetryPolicy {
  static final Settle.Verdict GIVE_BACK = new Settle.Release(Duration.ZERO);

  private static final Settle.Verdict ACK = new Settle.Ack();

  /** Nacks with different errors cannot share a proposal, so a storm keeps only so many. */
  private static final int ERRORS_A_SECOND = 200;

  private final Set<String> recentErrors = new HashSet<>();
  private MonotonicTime recentUntil;
  private final OpenQueue queue;
  private final Backoff backoff;

  RetryPolicy(OpenQueue queue, Backoff backoff) {
    this.queue = queue;
    this.backoff = backoff;
    this.recentUntil = queue.node().loop().now();
  }

  Settle.Verdict of(WorkerTask task, Optional<HandlerFailure> outcome) {
    if (outcome.isEmpty()) {
      task.takeResult();
      return ACK;
    }
    if (task.isCancelledByUser()) {
      return new Settle.Nack(Duration.ZERO); // Its mark turns that into a cancellation.
    }
    Throwable failure = outcome.get().thrown();
    if (failure instanceof RetryLaterException later) {
      return new Settle.Release(later.delay());
    }
    queue.node().listener().onHandlerFailure(queue.name(), task.message(), failure);
    return failure instanceof PermanentFailureException
        ? new Settle.DeadLetterNow(outcome.get().description())
        : retry(task, outcome.get().description());
  }

  Settle.Verdict retry(WorkerTask task, String error) {
    Duration delay = backoff.after(task.attempt(), queue.node().ports().random());
    return task.grant().last() || isWorthKeeping(error)
        ? new Settle.Nack(delay, error)
        : new Settle.Nack(delay);
  }

  private boolean isWorthKeeping(String error) {
    EventLoop loop = queue.node().loop();
    if (loop.hasPassed(recentUntil)) {
      recentErrors.clear();
      recentUntil = loop.now().plus(Duration.ofSeconds(1));
    }
    if (recentErrors.size() < ERRORS_A_SECOND) {
      recentErrors.add(error);
    }
    return recentErrors.contains(error);
  }

  /** For how long a call's handler has asked to hold the whole queue back, if it has. */
  static Optional<Duration> holdBackIn(
      List<WorkerTask> tasks, List<Optional<HandlerFailure>> outcomes) {
    Optional<Duration> longest = Optional.empty();
    for (int i = 0; i < tasks.size(); i++) {
      if (outcomes.get(i).map(HandlerFailure::thrown).orElse(null)
              instanceof RetryLaterException later
          && later.isForWholeQueue()
          && !tasks.get(i).isDecided()
          && !tasks.get(i).isCancelledByUser()
          && longest.filter(time -> time.compareTo(later.delay()) >= 0).isEmpty()) {
        longest = Optional.of(later.delay());
      }
    }
    return longest;
  }
}
