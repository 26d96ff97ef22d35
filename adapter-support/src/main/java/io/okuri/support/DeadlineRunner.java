package io.okuri.support;

import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;

/**
 * Bounds a call that has no deadline of its own, by running it on another thread. One that runs out
 * of time is interrupted, and is left to end by itself if it does not heed that.
 */
public final class DeadlineRunner implements AutoCloseable {
  private static final int MAX_THREADS = 1_024;

  private final Duration timeout;
  private final ExecutorService threads;

  /** Its threads all have one name, and end when they have been idle for a while. */
  public DeadlineRunner(String threadName, Duration timeout) {
    this.timeout = timeout;
    this.threads = newPool(threadName);
  }

  /** Threads that are started as they are needed, up to a bound, and keep no JVM alive. */
  public static ExecutorService newPool(String threadName) {
    return new ThreadPoolExecutor(
        0, MAX_THREADS, 30, SECONDS, new SynchronousQueue<>(), task -> newThread(threadName, task));
  }

  /**
   * Whatever goes wrong is an {@link IOException}, though an SDK has unchecked ways to fail. It is
   * an {@link InterruptedIOException} if the wait was cut short.
   */
  public <T> T call(Callable<T> exchange) throws IOException {
    Future<T> outcome = start(exchange);
    try {
      return outcome.get(timeout.toNanos(), NANOSECONDS);
    } catch (TimeoutException e) {
      throw new SocketTimeoutException("the deadline passed");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the thread was interrupted");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
    } finally {
      outcome.cancel(/* mayInterruptIfRunning= */ true);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private <T> Future<T> start(Callable<T> exchange) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new IOException(new NotSentException(UNAVAILABLE, "the thread was interrupted", null));
    }
    try {
      return threads.submit(exchange);
    } catch (RejectedExecutionException e) {
      throw new IOException(
          threads.isShutdown()
              ? NotSentException.closed()
              : new NotSentException(UNAVAILABLE, MAX_THREADS + " requests are under way", null));
    }
  }

  private static Thread newThread(String name, Runnable task) {
    Thread thread = new Thread(null, task, name, 0, /* inheritThreadLocals= */ false);
    thread.setDaemon(true);
    return thread;
  }
}
