package io.okuri.engine.runtime;

import io.okuri.Finding;
import io.okuri.OkuriListener;
import io.okuri.StoreException;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.StorePort;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.WriteResult;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs the store's blocking calls on threads, and brings their results back to the loop. */
public final class PooledStore implements StorePort {
  /** A key that is absent, where any node may read. */
  private static final String PROBE = ShardKeys.MANIFESTS + "okuri.health";

  private final ConditionalObjectStore store;
  private final StoreLimits limits;
  private final Optional<Executor> lent;
  private final NodeThreads threads;
  private final OkuriListener listener;
  private final StoreHealth health;

  public PooledStore(
      ConditionalObjectStore store,
      Optional<Executor> lent,
      NodeThreads threads,
      OkuriListener listener) {
    this.listener = listener;
    this.store = store;
    this.limits = store.limits();
    this.lent = lent;
    this.threads = threads;
    this.health = new StoreHealth(threads::now);
  }

  /** How the store is doing. Starts a read if the node has not heard from it lately. */
  public Finding health() {
    if (health.beginProbe()) {
      Request<?> probe = new Request<>(Verb.GET, PROBE, bucket -> bucket.read(PROBE));
      threads.post(() -> Futures.whenDone(submit(probe), health::endProbe));
    }
    return health.finding();
  }

  @Override
  public <T> CompletableFuture<T> submit(Request<T> request) {
    // A lease that waited behind polls and uploads would expire under a healthy job.
    ThreadPoolExecutor pool = ShardKeys.isLease(request.key()) ? threads.leases() : threads.store();
    QueuedRequest<T> queued = new QueuedRequest<>(request);
    // A lent executor may block its caller, or run the task there, so the loop never calls it.
    Runnable task = lent.isEmpty() ? queued : () -> queued.handTo(lent.get(), queued);
    queued.handTo(pool, task);
    Futures.whenDone(
        queued.result,
        () -> {
          if (queued.unsent.getAndSet(null) != null) {
            pool.remove(task);
          }
        });
    return queued.result;
  }

  @Override
  public StoreLimits limits() {
    return limits;
  }

  private final class QueuedRequest<T> implements Runnable {
    private final CompletableFuture<T> result = new CompletableFuture<>();

    /** Taken by the thread that sends it, or by a cancellation, which lets go of its body. */
    private final AtomicReference<@Nullable Request<T>> unsent;

    QueuedRequest(Request<T> request) {
      this.unsent = new AtomicReference<>(request);
    }

    void handTo(Executor executor, Runnable task) {
      try {
        executor.execute(task);
      } catch (RuntimeException | Error e) {
        if (unsent.getAndSet(null) != null) {
          StoreException refusal =
              new StoreException(
                  StoreException.Kind.UNAVAILABLE, "the store's executor is full or shut down", e);
          threads.post(() -> result.completeExceptionally(refusal));
        }
      }
    }

    @Override
    public void run() {
      Request<T> request = unsent.getAndSet(null);
      // Its caller may hear of a cancellation before the request has been let go.
      if (request == null || result.isDone()) {
        return;
      }
      MonotonicTime began = threads.now();
      OkuriListener.Request kind = OkuriListener.Request.valueOf(request.verb().name());
      health.asked();
      T value;
      try {
        value = request.call().apply(store);
      } catch (RuntimeException | Error e) {
        listener.onRequest(kind, threads.now().since(began), true);
        health.failed(e instanceof StoreException ? e.toString() : e.getClass().getName());
        threads.post(() -> result.completeExceptionally(e));
        return;
      }
      listener.onRequest(kind, threads.now().since(began), value instanceof WriteResult.Unknown);
      if (!(value instanceof WriteResult.Unknown)) {
        health.answered();
      }
      threads.post(() -> result.complete(value));
    }
  }
}
