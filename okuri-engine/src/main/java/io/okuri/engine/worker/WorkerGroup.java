package io.okuri.engine.worker;

import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.ManagedWorker;
import io.okuri.engine.queue.OpenQueue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * One worker: a {@link WorkerLoop} for each of its queues. They stop together, when one fails, or
 * when a worker that stops by itself finds nothing in any of them.
 */
public final class WorkerGroup implements ManagedWorker {
  private final HandlerSlots slots;
  private final List<WorkerLoop> loops = new ArrayList<>();

  /** Those that have found nothing since any of them last had a message. */
  private final Set<WorkerLoop> drained = new HashSet<>();

  public WorkerGroup(OpenQueue queue, WorkerSettings settings, HandlerRunner runner) {
    this(Map.of(queue, 1), settings, same -> runner);
  }

  public WorkerGroup(
      Map<OpenQueue, Integer> weights,
      WorkerSettings settings,
      Function<OpenQueue, HandlerRunner> runners) {
    this.slots = new HandlerSlots(settings.concurrency());
    weights.forEach(
        (queue, weight) ->
            loops.add(new WorkerLoop(this, queue, weight, settings, runners.apply(queue))));
  }

  @Override
  public CompletableFuture<Void> start() {
    List<CompletableFuture<Void>> ends = loops.stream().map(WorkerLoop::start).toList();
    ends.forEach(end -> Futures.whenDone(end, this::stop));
    CompletableFuture<Void> stopped = new CompletableFuture<>();
    Futures.whenDone(
        CompletableFuture.allOf(ends.toArray(CompletableFuture<?>[]::new)),
        () ->
            Futures.relay(
                ends.stream()
                    .filter(CompletableFuture::isCompletedExceptionally)
                    .findFirst()
                    .orElse(ends.get(0)),
                stopped));
    return stopped;
  }

  @Override
  public void stop() {
    loops.forEach(WorkerLoop::stopStarting);
    loops.forEach(WorkerLoop::stop);
  }

  @Override
  public void abort(RuntimeException reason) {
    loops.forEach(WorkerLoop::stopStarting);
    loops.forEach(loop -> loop.abort(reason));
  }

  HandlerSlots slots() {
    return slots;
  }

  /** A handler may send to any of the queues, so all must be looked at again. */
  void worked() {
    drained.clear();
  }

  void foundDrained(WorkerLoop loop) {
    drained.add(loop);
    if (drained.size() == loops.size()) {
      stop();
    }
  }
}
