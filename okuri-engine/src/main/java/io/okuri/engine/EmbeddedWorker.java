package io.okuri.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.OkuriException;
import io.okuri.Worker;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.runtime.Threads;
import io.okuri.engine.worker.Foreman;
import io.okuri.engine.worker.Runner;
import io.okuri.engine.worker.WorkerSettings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;

/** A {@link Foreman} on the loop, with threads for its handler. */
final class EmbeddedWorker implements Worker {
  private final Bridge bridge;
  private final Foreman foreman;
  private final Set<Thread> inHandler;
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();

  private EmbeddedWorker(Bridge bridge, Foreman foreman, Set<Thread> inHandler) {
    this.inHandler = inHandler;
    this.bridge = bridge;
    this.foreman = foreman;
  }

  static EmbeddedWorker start(
      Bridge bridge,
      OpenQueue queue,
      WorkerSettings settings,
      Handler.Returning<List<Job>> handler,
      Optional<Executor> lent) {
    ExecutorService threads = Threads.forHandlers(queue.name().value());
    Set<Thread> inHandler = ConcurrentHashMap.newKeySet();
    Runner runner =
        messages -> {
          HandlerCall call = new HandlerCall(bridge, handler, messages, inHandler);
          // A lent executor may block its caller, or run the task there, so the loop never calls
          // it.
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
              new EmbeddedWorker(bridge, new Foreman(queue, settings, runner), inHandler);
          CompletableFuture<Void> over = bridge.node().employ(worker.foreman);
          Futures.whenOver(over, threads::shutdown);
          Futures.relay(over, worker.stopped);
          return completedFuture(worker);
        });
  }

  @Override
  public void stop() {
    bridge.post(foreman::stop);
  }

  @Override
  public CompletableFuture<Void> stopped() {
    return bridge.handOver(stopped);
  }

  @Override
  public void close() {
    stop();
    if (!inHandler.contains(Thread.currentThread())) {
      Bridge.await(stopped);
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

  private static void handOver(HandlerCall call, Executor lent, Bridge bridge, OpenQueue queue) {
    if (!call.runOn(lent)) {
      bridge.report(queue.name(), new OkuriException("a worker's executor is full or shut down"));
    }
  }
}
