package io.okuri.engine;

import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.RetryLaterException;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.worker.HandlerFailure;
import io.okuri.engine.worker.HandlerRunner;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One call of the application's handler: made on a thread of the executor, and reported on the
 * loop.
 */
final class HandlerCall implements HandlerRunner.Run {
  /** How long a message waits when the application's executor has refused it. */
  private static final Duration EXECUTOR_REST = Duration.ofSeconds(1);

  /** Treats a result as the API says: waits for a future, and refuses a publisher. */
  private static final Handler.Returning<Object> AWAIT = result -> result;

  private final LoopBridge bridge;
  private final Handler.Returning<List<Job>> handler;
  private final List<EmbeddedJob> jobs;
  private final Set<Thread> inHandler;
  private final CompletableFuture<List<Optional<HandlerFailure>>> outcomes =
      new CompletableFuture<>();

  /** Cleared by whichever comes first: the entry into the handler, or a withdrawal. */
  private final AtomicBoolean waiting = new AtomicBoolean(true);

  private volatile @Nullable MonotonicTime startedAt;

  /** The thread that is in the handler. Guarded by this. */
  private @Nullable Thread thread;

  HandlerCall(
      LoopBridge bridge,
      Handler.Returning<List<Job>> handler,
      List<ClaimedMessage> messages,
      Set<Thread> inHandler) {
    this.inHandler = inHandler;
    this.bridge = bridge;
    this.handler = handler;
    this.jobs = messages.stream().map(EmbeddedJob::new).toList();
  }

  @Override
  public CompletableFuture<List<Optional<HandlerFailure>>> outcomes() {
    return outcomes;
  }

  @Override
  public Optional<MonotonicTime> startedAt() {
    return Optional.ofNullable(startedAt);
  }

  @Override
  public boolean withdraw() {
    return waiting.getAndSet(false);
  }

  @Override
  public void cancel(int index) {
    bridge.callBack(
        () -> {
          jobs.get(index).cancel();
          interruptIfUnwanted();
        });
  }

  /** Says false if the executor has refused, in which case the messages go back untried. */
  boolean runOn(Executor executor) {
    try {
      executor.execute(this::run);
      return true;
    } catch (RuntimeException | Error refusedOrOutOfThreads) {
      if (withdraw()) {
        end(new RetryLaterException(EXECUTOR_REST));
      }
      return false;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void run() {
    if (!waiting.getAndSet(false)) {
      return;
    }
    startedAt = bridge.now();
    try {
      if (callHandler() instanceof CompletionStage<?> stage) {
        stage.whenComplete((value, failure) -> end(failure));
        jobs.forEach(job -> job.onCancel(() -> cancelIfUnwanted(stage)));
      } else {
        end(null);
      }
    } catch (Throwable failure) {
      end(failure);
    }
  }

  private @Nullable Object callHandler() throws Exception {
    synchronized (this) {
      if (isUnwanted()) {
        return null;
      }
      thread = Thread.currentThread();
      inHandler.add(thread);
      bridge.inHandler().add(thread);
    }
    try {
      Object result = handler.start(Collections.unmodifiableList(jobs));
      if (result != null && !(result instanceof CompletionStage)) {
        AWAIT.handle(result);
      }
      return result;
    } finally {
      synchronized (this) {
        thread = null;
        inHandler.remove(Thread.currentThread());
        bridge.inHandler().remove(Thread.currentThread());
        if (isUnwanted()) {
          Thread.interrupted(); // It was meant for this call, not for the thread's next.
        }
      }
    }
  }

  private void cancelIfUnwanted(CompletionStage<?> stage) {
    if (isUnwanted() && stage instanceof Future<?> future) {
      future.cancel(true);
    }
  }

  private synchronized void interruptIfUnwanted() {
    if (thread != null && isUnwanted()) {
      thread.interrupt();
    }
  }

  private boolean isUnwanted() {
    return jobs.stream().allMatch(Job::isCancelled);
  }

  private void end(@Nullable Throwable failure) {
    Optional<HandlerFailure> shared =
        Optional.ofNullable(failure).map(HandlerCall::unwrap).map(HandlerFailure::of);
    List<Optional<HandlerFailure>> each =
        jobs.stream().map(job -> job.failure().map(HandlerFailure::of).or(() -> shared)).toList();
    bridge.post(() -> outcomes.complete(each));
  }

  private static Throwable unwrap(Throwable failure) {
    return HandlerFailure.withCauses(failure).stream()
        .dropWhile(
            link -> link instanceof CompletionException || link instanceof ExecutionException)
        .findFirst()
        .orElse(failure);
  }
}
