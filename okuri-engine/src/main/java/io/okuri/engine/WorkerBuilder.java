package io.okuri.engine;

import static java.util.Objects.requireNonNull;

import io.okuri.Handler;
import io.okuri.HandlerInterceptor;
import io.okuri.Job;
import io.okuri.QueueSettings;
import io.okuri.ReceiveOptions;
import io.okuri.Worker;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.worker.Backoff;
import io.okuri.engine.worker.WorkerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;

/** Gathers and checks a worker's settings. */
final class WorkerBuilder implements Worker.Builder {
  private static final int MAX_CONCURRENCY = 10_000;
  private static final Duration LONGEST = Duration.ofDays(365);

  private final LoopBridge bridge;
  private final Map<OpenQueue, Integer> weights;
  private final int batch;
  private final Handler<List<Job>> handler;
  private final List<Class<? extends Throwable>> stopOn = new ArrayList<>();
  private final List<HandlerInterceptor> interceptors = new ArrayList<>();
  private int concurrency = 1;
  private Backoff backoff = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(15));
  private Duration maxRunTime = Duration.ofHours(12);
  private Duration shutdownTimeout = Duration.ofSeconds(25);
  private Optional<Executor> executor = Optional.empty();
  private WorkerSettings.Until until = WorkerSettings.Until.STOPPED;

  /** A handler of single jobs, as one of batches of one. */
  static Handler<List<Job>> single(Handler<Job> handler) {
    requireNonNull(handler);
    Handler.Returning<List<Job>> single = jobs -> Handler.begin(handler, jobs.get(0));
    return single;
  }

  WorkerBuilder(
      LoopBridge bridge, Map<OpenQueue, Integer> weights, int batch, Handler<List<Job>> handler) {
    this.bridge = bridge;
    this.weights = weights;
    this.batch = ArgumentChecks.within("the batch size", batch, ReceiveOptions.MAX_MESSAGES);
    this.handler = handler;
  }

  @Override
  public Worker.Builder concurrency(int concurrency) {
    this.concurrency = ArgumentChecks.within("the concurrency", concurrency, MAX_CONCURRENCY);
    return this;
  }

  @Override
  public Worker.Builder backoff(Duration first, Duration cap) {
    ArgumentChecks.within("the backoff's cap", cap, Duration.ZERO, QueueSettings.MAX_DELAY);
    this.backoff =
        new Backoff(ArgumentChecks.within("the first backoff", first, Duration.ZERO, cap), cap);
    return this;
  }

  @Override
  public Worker.Builder maxRunTime(Duration limit) {
    this.maxRunTime =
        ArgumentChecks.within("the maximum run time", limit, Duration.ofMillis(1), LONGEST);
    return this;
  }

  @Override
  public Worker.Builder shutdownTimeout(Duration timeout) {
    this.shutdownTimeout =
        ArgumentChecks.within("the shutdown timeout", timeout, Duration.ZERO, LONGEST);
    return this;
  }

  @Override
  public Worker.Builder executor(Executor executor) {
    this.executor = Optional.of(executor);
    return this;
  }

  @Override
  public Worker.Builder untilEmpty() {
    this.until = WorkerSettings.Until.EMPTY;
    return this;
  }

  @Override
  public Worker.Builder untilIdle() {
    this.until = WorkerSettings.Until.IDLE;
    return this;
  }

  @Override
  public Worker.Builder stopOn(Class<? extends Throwable> type) {
    stopOn.add(requireNonNull(type));
    return this;
  }

  @Override
  public Worker.Builder intercept(HandlerInterceptor interceptor) {
    interceptors.add(requireNonNull(interceptor));
    return this;
  }

  @Override
  public EmbeddedWorker start() {
    WorkerSettings settings =
        new WorkerSettings(
            concurrency, batch, backoff, maxRunTime, shutdownTimeout, until, List.copyOf(stopOn));
    return EmbeddedWorker.start(
        bridge, weights, settings, handler, List.copyOf(interceptors), executor);
  }

  @Override
  public void run() {
    start().await();
  }
}
