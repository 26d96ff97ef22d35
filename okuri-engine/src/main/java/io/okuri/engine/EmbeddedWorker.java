package io.okuri.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.Handler;
import io.okuri.HandlerInterceptor;
import io.okuri.Job;
import io.okuri.OkuriException;
import io.okuri.Worker;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.runtime.NodeThreads;
import io.okuri.engine.worker.HandlerRunner;
import io.okuri.engine.worker.WorkerGroup;
import io.okuri.engine.worker.WorkerSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;

/** A {@link WorkerGroup} on the loop, with threads for its handler. */
final class EmbeddedWorker implements Worker {
  private final LoopBridge bridge;
  private final WorkerGroup loops;
  private final Set<Thread> inHandler;
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();

  private EmbeddedWorker(LoopBridge bridge, WorkerGroup loops, Set<Thread> inHandler) {
    this.inHandler = inHandler;
    this.bridge = bridge;
    this.loops = loops;
  }

  static EmbeddedWorker start(
      LoopBridge bridge,
      Map<OpenQueue, Integer> weights,
      WorkerSettings settings,
      Handler<List<Job>> handler,
      List<HandlerInterceptor> interceptors,
      Optional<Executor> lent) {
    ExecutorService threads =
        NodeThreads.forHandlers(weights.keySet().iterator().next().name().value());
    Set<Thread> inHandler = ConcurrentHashMap.newKeySet();
    Function<OpenQueue, HandlerRunner> runners =
        queue ->
            messages -> {
              List<EmbeddedJob> jobs =
                  messages.stream().map(message -> new EmbeddedJob(queue.name(), message)).toList();
              HandlerCall call = new HandlerCall(bridge, handler, interceptors, jobs, inHandler);
              // The loop never calls a lent executor, which may block or run the task there.
              call.runOn(
                  lent.isEmpty()
                      ? threads
                      : task -> threads.execute(() -> handOver(call, lent.get(), bridge, queue)));
              return call;
            };
    // An interrupt must not leave a worker running that nobody can stop.
    return bridge.runUninterruptibly(
        () -> {
          EmbeddedWorker worker =
              new EmbeddedWorker(bridge, new WorkerGroup(weights, settings, runners), inHandler);
          CompletableFuture<Void> over = bridge.node().startWorker(worker.loops);
          Futures.whenDone(over, threads::shutdown);
          Futures.relay(over, worker.stopped);
          return completedFuture(worker);
        });
  }

  @Override
  public void stop() {
    bridge.post(loops::stop);
  }

  @Override
  public CompletableFuture<Void> stopped() {
    return bridge.handOver(stopped);
  }

  @Override
  public void close() {
    stop();
    if (!inHandler.contains(Thread.currentThread())) {
      LoopBridge.await(stopped);
    }
  }

  /** Waits until it has stopped, taking an interrupt as the request to. */
  void await() {
    try {
      stopped.get();
    } catch (ExecutionException e) {
      throw Futures.unwrap(e);
    } catch (InterruptedException e) {
      try {
        close();
      } finally {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static void handOver(
      HandlerCall call, Executor lent, LoopBridge bridge, OpenQueue queue) {
    if (!call.runOn(lent)) {
      bridge.report(queue.name(), new OkuriException("a worker's executor is full or shut down"));
    }
  }
}
