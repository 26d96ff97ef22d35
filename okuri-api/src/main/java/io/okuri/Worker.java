package io.okuri;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Receives messages, runs a {@link Handler} on each, and settles them. It renews their leases while
 * they run, and rides out faults of the store. Closing its node stops it.
 *
 * <pre>{@code
 * invoices.worker(this::email).concurrency(16).run();
 * }</pre>
 */
public interface Worker extends AutoCloseable {
  /**
   * Begins a graceful stop, and returns at once. The worker stops claiming, gives back what it has
   * not started, waits up to the {@linkplain Builder#shutdownTimeout shutdown timeout} for the
   * rest, cancels what is still running and gives it back, and commits its acks. A stop spends no
   * attempt. A handler may call this.
   */
  void stop();

  /**
   * Completes when the worker has stopped. It fails if the worker could not go on, because the
   * queue was deleted or has a newer format, the store is unsafe or the node has failed. It also
   * fails if the last acks could not be committed, and for {@link Builder#stopOn}.
   */
  CompletableFuture<Void> stopped();

  /**
   * Calls {@link #stop} and, unless its own handler is the caller, waits until it has stopped.
   *
   * @throws OkuriException if {@link #stopped} fails
   */
  @Override
  void close();

  /**
   * Sets a worker up. Each method refuses a bad value at once. It is mutable and not thread-safe,
   * and can start any number of workers.
   */
  interface Builder {
    /**
     * How many calls of the handler may be unfinished at once: 1 by default. One that has ignored
     * its {@linkplain Job#isCancelled cancellation} for 30 seconds no longer counts.
     */
    Builder concurrency(int concurrency);

    /**
     * The wait before a retry: {@code first} after one failed attempt, doubling up to {@code cap},
     * less a random part of up to half. The defaults are 1 second and 15 minutes.
     */
    Builder backoff(Duration first, Duration cap);

    /**
     * When a job is cancelled and its attempt counts as failed: by default, 12 hours after its
     * handler started.
     */
    Builder maxRunTime(Duration limit);

    /** How long a {@linkplain Worker#stop stop} waits for running jobs: 25 seconds by default. */
    Builder shutdownTimeout(Duration timeout);

    /** Runs the handler on this executor, which is never shut down, and not on okuri's threads. */
    Builder executor(Executor executor);

    /**
     * Stops once the queue has nothing ready, in flight or delayed. Replaces {@link #untilIdle}.
     */
    Builder untilEmpty();

    /**
     * Stops once its own work is settled and there is nothing that it could receive just now. With
     * a manual {@linkplain OkuriOptions#withClock clock}, this steps a test through retries.
     */
    Builder untilIdle();

    /**
     * Stops at the first job that fails with this type, and has {@link #run} and {@link
     * Worker#stopped} fail with that as the cause. The job is settled as any failure is. In a test,
     * pass {@code AssertionError.class}.
     */
    default Builder stopOn(Class<? extends Throwable> type) {
      throw new UnsupportedOperationException("this builder cannot stop on a failure");
    }

    /**
     * Adds an interceptor around each call of the handler. The first that is added is outermost.
     */
    default Builder intercept(HandlerInterceptor interceptor) {
      throw new UnsupportedOperationException("this builder takes no interceptor");
    }

    /** Starts a worker in the background. Its threads do not keep the JVM alive. */
    Worker start();

    /**
     * Starts a worker and waits until it has stopped. An interrupt stops it gracefully, and leaves
     * the thread's interrupt flag set.
     *
     * @throws OkuriException if {@link Worker#stopped} fails
     */
    void run();
  }
}
