package io.okuri.engine.world;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.okuri.engine.hold.Progress;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.worker.Backoff;
import io.okuri.engine.worker.HandlerFailure;
import io.okuri.engine.worker.HandlerRunner;
import io.okuri.engine.worker.WorkerGroup;
import io.okuri.engine.worker.WorkerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A real worker whose handler is a script that takes virtual time. */
public final class TestWorker {
  /** What a handler does with one message. It throws to fail, once the time has passed. */
  public record Act(Duration takes, Optional<Throwable> failure) {
    public static Act succeedAfter(Duration takes) {
      return new Act(takes, Optional.empty());
    }

    public static Act fail(Throwable failure) {
      return new Act(ofMillis(1), Optional.of(failure));
    }
  }

  public static final Act OK = Act.succeedAfter(ofMillis(1));

  public final List<ClaimedMessage> started = new ArrayList<>();
  public final List<ClaimedMessage> cancelled = new ArrayList<>();
  public final List<Integer> batchSizes = new ArrayList<>();
  public final TestQueue queue;
  public int mostAtOnce;

  private final Function<ClaimedMessage, Act> script;
  private final Map<OpenQueue, Integer> weights = new LinkedHashMap<>();
  private int concurrency = 1;
  private int batch = 1;
  private Backoff backoff = new Backoff(ofSeconds(1), ofMinutes(15));
  private Duration maxRunTime = ofHours(12);
  private WorkerSettings.Until until = WorkerSettings.Until.STOPPED;
  private WorkerGroup workerLoop;
  private CompletableFuture<Void> stopped;
  private int running;
  private boolean stopsWhenCancelled;
  private Function<ClaimedMessage, Optional<byte[]>> results = message -> Optional.empty();
  private Function<Duration, Optional<Progress>> progress = elapsed -> Optional.empty();

  TestWorker(TestQueue queue, Function<ClaimedMessage, Act> script) {
    this.queue = queue;
    this.script = script;
    weights.put(queue.queue(), 1);
  }

  /** Adds a queue of the same node. The first has the weight 1. */
  public TestWorker alsoOn(TestQueue other, int weight) {
    weights.put(other.queue(), weight);
    return this;
  }

  public TestWorker concurrency(int value) {
    concurrency = value;
    return this;
  }

  public TestWorker batch(int value) {
    batch = value;
    return this;
  }

  public TestWorker backoff(Duration first, Duration cap) {
    backoff = new Backoff(first, cap);
    return this;
  }

  public TestWorker maxRunTime(Duration value) {
    maxRunTime = value;
    return this;
  }

  /** Has a handler of single jobs throw as soon as it is cancelled. */
  public TestWorker stoppingWhenCancelled() {
    stopsWhenCancelled = true;
    return this;
  }

  public TestWorker results(Function<ClaimedMessage, byte[]> of) {
    results = of.andThen(Optional::of);
    return this;
  }

  public TestWorker progress(Function<Duration, Progress> after) {
    progress = after.andThen(Optional::of);
    return this;
  }

  public TestWorker start() {
    WorkerSettings settings =
        new WorkerSettings(
            concurrency, batch, backoff, maxRunTime, ofSeconds(25), until, List.of());
    workerLoop = new WorkerGroup(weights, settings, any -> this::run);
    stopped = queue.node().startWorker(workerLoop);
    return this;
  }

  public TestWorker runUntil(WorkerSettings.Until end) {
    until = end;
    queue.world().await(start().stopped);
    return this;
  }

  public CompletableFuture<Void> stopped() {
    return stopped;
  }

  public void stop() {
    workerLoop.stop();
    queue.world().await(stopped);
  }

  public void awaitStarted(int count) {
    queue.world().runUntil(() -> started.size() >= count);
  }

  private HandlerRunner.Run run(List<ClaimedMessage> messages) {
    started.addAll(messages);
    batchSizes.add(messages.size());
    mostAtOnce = Math.max(mostAtOnce, ++running);
    List<Act> acts = messages.stream().map(script).toList();
    CompletableFuture<List<Optional<HandlerFailure>>> outcomes =
        queue
            .node()
            .sleep(acts.stream().map(Act::takes).max(Duration::compareTo).orElseThrow())
            .thenApply(
                over -> {
                  running--;
                  return acts.stream().map(act -> act.failure().map(HandlerFailure::of)).toList();
                });
    MonotonicTime began = queue.node().now();
    return new HandlerRunner.Run() {
      @Override
      public Optional<MonotonicTime> startedAt() {
        return Optional.of(began);
      }

      @Override
      public boolean withdraw() {
        return false;
      }

      @Override
      public CompletableFuture<List<Optional<HandlerFailure>>> outcomes() {
        return outcomes;
      }

      @Override
      public Optional<Progress> progress(int index) {
        return progress.apply(queue.node().now().since(began));
      }

      @Override
      public Optional<Bytes> result(int index) {
        return results.apply(messages.get(index)).map(Bytes::wrap);
      }

      @Override
      public void cancel(int index) {
        if (stopsWhenCancelled) {
          queue
              .node()
              .at(
                  queue.node().now(),
                  () ->
                      outcomes.complete(
                          List.of(Optional.of(HandlerFailure.of(new CancellationException())))));
        }
        cancelled.add(messages.get(index));
      }
    };
  }
}
