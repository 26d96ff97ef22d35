package io.okuri.engine.runtime;

import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.MonotonicTime;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A node's threads: one loop, and pools for the store's blocking calls, callbacks and events. */
public final class NodeThreads implements EventLoop {
  private static final int STORE_THREADS = 32;
  private static final int LEASE_THREADS = 16;
  private static final int CALLBACK_THREADS = 4;
  private static final Duration IDLE_LIFE = Duration.ofSeconds(30);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);
  private static final System.Logger LOG = System.getLogger("io.okuri");

  private final DaemonFactory loopFactory = new DaemonFactory("loop");
  private final DaemonFactory closerFactory = new DaemonFactory("closer");
  private final ScheduledThreadPoolExecutor loop =
      new ScheduledThreadPoolExecutor(1, this::newLoopThread);
  private final ThreadPoolExecutor store = pool("store", STORE_THREADS);
  private final ThreadPoolExecutor leases = pool("lease", LEASE_THREADS);
  private final ThreadPoolExecutor events = pool("events", 1);

  /**
   * This kind of pool adds a thread for a callback that joins another future, and so cannot jam.
   */
  private final ForkJoinPool callbacks =
      new ForkJoinPool(
          CALLBACK_THREADS, new DaemonFactory("callback"), null, /* asyncMode= */ true);

  private final Consumer<Throwable> onLoopFailure;

  /**
   * Posted tasks, run in bulk: one entry each in the scheduler's heap would cost more than a send.
   */
  private List<Runnable> inbox = new ArrayList<>();

  private volatile @Nullable Thread loopThread;
  private volatile @Nullable Thread eventThread;
  private volatile @Nullable Throwable loopFailure;
  private boolean stopped;

  /**
   * @param onLoopFailure runs on the loop after one of its tasks has broken off, which leaves the
   *     node's state in doubt. No timer rings from then on, and nothing more can be posted
   */
  public NodeThreads(Consumer<Throwable> onLoopFailure) {
    this.onLoopFailure = onLoopFailure;
    loop.setRemoveOnCancelPolicy(true);
    loop.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  @Override
  public MonotonicTime now() {
    return new MonotonicTime(System.nanoTime());
  }

  @Override
  public Timer at(MonotonicTime when, Runnable task) {
    try {
      long delay = Math.max(0, when.since(now()).toNanos());
      Future<?> scheduled = loop.schedule(() -> ring(task), delay, TimeUnit.NANOSECONDS);
      return () -> scheduled.cancel(false);
    } catch (RejectedExecutionException stopped) {
      return () -> {};
    }
  }

  /** Runs a task on the loop, from any thread, and says false if the loop has stopped or failed. */
  public synchronized boolean post(Runnable task) {
    if (stopped || loopFailure != null) {
      return false;
    }
    if (inbox.isEmpty()) {
      loop.execute(() -> runOnLoop(this::emptyInbox));
    }
    return inbox.add(task);
  }

  /** What broke the loop off, if anything has. */
  public @Nullable Throwable loopFailure() {
    return loopFailure;
  }

  ThreadPoolExecutor store() {
    return store;
  }

  ThreadPoolExecutor leases() {
    return leases;
  }

  /**
   * Threads for one worker's handler, as many as are asked for at once, with the calling thread's
   * class loader. The caller shuts it down.
   */
  public static ExecutorService forHandlers(String queue) {
    return Executors.newCachedThreadPool(new DaemonFactory("worker-" + queue));
  }

  /** Runs what the application has chained to a future, away from the loop. */
  public void callBack(Runnable task) {
    if (Thread.currentThread() != loopThread) {
      // By way of the loop, so that no new callback thread inherits from the application's.
      if (!post(() -> callBack(task))) {
        runLogged(task);
      }
      return;
    }
    try {
      callbacks.execute(() -> runLogged(task));
    } catch (RejectedExecutionException stopped) {
      runLogged(task);
    }
  }

  /** Runs the log's handlers and the listener, one event at a time. A closed node has no events. */
  public void publish(Runnable event) {
    try {
      events.execute(
          () -> {
            eventThread = Thread.currentThread();
            runLogged(event);
          });
    } catch (RejectedExecutionException stopped) {
      // A request that outlived its node has ended.
    }
  }

  /** Runs the node's closing on a thread that is none of those that it waits for. */
  public void closeInBackground(Runnable closing) {
    closerFactory.newThread(() -> runLogged(closing)).start();
  }

  /** Stops them all, after the callbacks and events that are due have run. */
  public void stop() {
    synchronized (this) {
      stopped = true;
    }
    loop.shutdown();
    await(loop);
    store.shutdownNow();
    leases.shutdownNow();
    await(store);
    await(leases);
    callbacks.shutdown();
    if (ForkJoinTask.getPool() != callbacks) {
      await(callbacks);
    }
    events.shutdown();
    if (Thread.currentThread() != eventThread) {
      await(events);
    }
    events.getQueue().clear();
  }

  /** Runs the application's code, whose failure is no reason to stop. */
  public static void runLogged(Runnable task) {
    try {
      task.run();
    } catch (Throwable e) {
      LOG.log(Level.ERROR, "a callback or a listener threw", new RedactedFailure(e));
    }
  }

  private void ring(Runnable timer) {
    if (loopFailure == null) {
      runOnLoop(timer);
    }
  }

  private void emptyInbox() {
    for (Runnable posted : takeInbox()) {
      runOnLoop(posted);
    }
  }

  private synchronized List<Runnable> takeInbox() {
    List<Runnable> posted = inbox;
    inbox = new ArrayList<>();
    return posted;
  }

  private void runOnLoop(Runnable task) {
    try {
      task.run();
    } catch (Throwable e) {
      fail(e);
    }
  }

  private void fail(Throwable cause) {
    if (loopFailure != null) {
      return;
    }
    loopFailure = cause;
    // Callers are waiting, so this goes on until there is memory enough to tell them.
    for (int tries = 0; tries < 600; tries++) {
      try {
        onLoopFailure.accept(cause);
        emptyInbox();
        publish(() -> LOG.log(Level.ERROR, "the node has failed, and must be opened anew", cause));
        return;
      } catch (OutOfMemoryError still) {
        LockSupport.parkNanos(100_000_000);
      }
    }
  }

  private Thread newLoopThread(Runnable task) {
    Thread thread = loopFactory.newThread(task);
    thread.setUncaughtExceptionHandler((self, cause) -> fail(cause));
    loopThread = thread;
    return thread;
  }

  private static ThreadPoolExecutor pool(String role, int size) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            size,
            size,
            IDLE_LIFE.toSeconds(),
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DaemonFactory(role));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  private static void await(ExecutorService executor) {
    try {
      if (!executor.awaitTermination(STOP_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
        LOG.log(Level.WARNING, "a thread is still busy after its node was closed");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
