package io.okuri.gcs;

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
 * Bounds a whole exchange by running it on another thread.
 *
 * <p>The SDK can only bound a connect and a single read. That leaves out a blocked upload, a reply
 * that trickles, and the fetching of a token. An exchange that runs out of time is interrupted,
 * which ends it on our own transport. On a lent one it is left to its read timeout.
 */
final class DeadlineRunner implements AutoCloseable {
  private static final int MAX_THREADS = 1_024;

  /** The exchange was never begun. */
  static final class NotStartedException extends IOException {
    private NotStartedException(String reason) {
      super(reason);
    }
  }

  private final Duration timeout;
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0, MAX_THREADS, 30, SECONDS, new SynchronousQueue<>(), DeadlineRunner::newThread);

  DeadlineRunner(Duration timeout) {
    this.timeout = timeout;
  }

  /** Whatever goes wrong is an {@link IOException}, though the SDK has unchecked ways to fail. */
  <T> T call(Callable<T> exchange) throws IOException {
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

  private <T> Future<T> start(Callable<T> exchange) throws NotStartedException {
    if (Thread.currentThread().isInterrupted()) {
      throw new NotStartedException("the thread was interrupted");
    }
    try {
      return threads.submit(exchange);
    } catch (RejectedExecutionException e) {
      throw new NotStartedException(
          threads.isShutdown() ? "the store is closed" : MAX_THREADS + " requests are under way");
    }
  }

  private static Thread newThread(Runnable task) {
    Thread thread = new Thread(task, "okuri-gcs");
    thread.setDaemon(true);
    return thread;
  }
}
