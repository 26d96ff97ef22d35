package io.okuri.engine.runtime;

import io.okuri.OkuriListener;
import io.okuri.StoreException;
import io.okuri.engine.port.Moment;
import io.okuri.engine.port.StorePort;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.WriteResult;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** Runs the store's blocking calls on an executor, and brings their results back to the loop. */
public final class PooledStore implements StorePort {
  private final ConditionalObjectStore store;
  private final Executor executor;
  private final Threads threads;
  private final OkuriListener listener;

  public PooledStore(
      ConditionalObjectStore store, Executor executor, Threads threads, OkuriListener listener) {
    this.listener = listener;
    this.store = store;
    this.executor = executor;
    this.threads = threads;
  }

  @Override
  public <T> CompletableFuture<T> submit(Request<T> request) {
    CompletableFuture<T> result = new CompletableFuture<>();
    try {
      executor.execute(() -> run(request, result));
    } catch (RejectedExecutionException e) {
      StoreException refusal =
          new StoreException(
              StoreException.Kind.UNAVAILABLE, "the store's executor is full or shut down", e);
      threads.post(() -> result.completeExceptionally(refusal));
    }
    return result;
  }

  @Override
  public StoreLimits limits() {
    return store.limits();
  }

  private <T> void run(Request<T> request, CompletableFuture<T> result) {
    Moment began = threads.now();
    OkuriListener.Request kind = OkuriListener.Request.valueOf(request.verb().name());
    try {
      T value = request.call().apply(store);
      listener.onRequest(kind, threads.now().since(began), value instanceof WriteResult.Unknown);
      threads.post(() -> result.complete(value));
    } catch (RuntimeException | Error e) {
      listener.onRequest(kind, threads.now().since(began), true);
      threads.post(() -> result.completeExceptionally(e));
    }
  }
}
