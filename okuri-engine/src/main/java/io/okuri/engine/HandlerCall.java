package io.okuri.engine;

import static java.util.Objects.requireNonNull;

import io.okuri.Handler;
import io.okuri.HandlerInterceptor;
import io.okuri.Job;
import io.okuri.RetryLaterException;
import io.okuri.engine.hold.Progress;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.worker.HandlerFailure;
import io.okuri.engine.worker.HandlerRunner;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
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

  private final LoopBridge bridge;
  private final Handler<List<Job>> handler;
  private final List<HandlerInterceptor> interceptors;
  private final List<EmbeddedJob> jobs;
  private final Set<Thread> inHandler;
  private final CompletableFuture<List<Optional<HandlerFailure>>> outcomes =
      new CompletableFuture<>();

  /** Cleared by whichever comes first: the entry into the handler, or a withdrawal. */
  private final AtomicBoolean waiting = new AtomicBoolean(true);

  private volatile @Nullable MonotonicTime startedAt;

  /** As they were when the handler ended. */
  private volatile List<Optional<Bytes>> results = List.of();

  /** The thread that is in the handler. Guarded by this. */
  private @Nullable Thread thread;

  HandlerCall(
      LoopBridge bridge,
      Handler<List<Job>> handler,
      List<HandlerInterceptor> interceptors,
      List<EmbeddedJob> jobs,
      Set<Thread> inHandler) {
    this.inHandler = inHandler;
    this.bridge = bridge;
    this.handler = handler;
    this.interceptors = interceptors;
    this.jobs = jobs;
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

  @Override
  public Optional<Progress> progress(int index) {
    return jobs.get(index).progress();
  }

  @Override
  public Optional<Bytes> result(int index) {
    return results.get(index);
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
      callHandler().whenComplete((value, failure) -> end(failure));
    } catch (Throwable failure) {
      end(failure);
    }
  }

  private CompletionStage<?> callHandler() throws Exception {
    synchronized (this) {
      thread = Thread.currentThread();
      inHandler.add(thread);
      bridge.inHandler().add(thread);
    }
    try {
      return callFrom(0, Collections.unmodifiableList(jobs));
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

  /** Calls the interceptors from this one on, and inside them the handler. */
  private CompletionStage<?> callFrom(int interceptor, List<Job> shown) throws Exception {
    if (isUnwanted()) {
      throw new CancellationException("the job was cancelled before its handler was called");
    }
    CompletionStage<?> stage =
        interceptor == interceptors.size()
            ? Handler.begin(handler, shown)
            : requireNonNull(
                interceptors.get(interceptor).intercept(new Intercepted(interceptor + 1, shown)),
                "an interceptor returned null");

    if (stage instanceof Future<?> future) {
      jobs.forEach(job -> job.onCancel(() -> cancelIfUnwanted(future)));
    }
    return stage;
  }

  private final class Intercepted implements HandlerInterceptor.Call {
    private final int next;
    private final List<Job> shown;

    Intercepted(int next, List<Job> shown) {
      this.next = next;
      this.shown = shown;
    }

    @Override
    public List<Job> jobs() {
      return shown;
    }

    @Override
    public CompletionStage<?> proceed() throws Exception {
      return callFrom(next, shown);
    }
  }

  private void cancelIfUnwanted(Future<?> future) {
    if (isUnwanted()) {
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
    results = jobs.stream().map(EmbeddedJob::result).toList();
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
