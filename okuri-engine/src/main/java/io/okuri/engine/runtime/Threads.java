package io.okuri.engine.runtime;

import io.okuri.engine.port.Loop;
import io.okuri.engine.port.Moment;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A node's threads: one loop, a pool for the store's blocking calls, and one for callbacks. */
public final class Threads implements Loop {
  private static final int STORE_THREADS = 32;
  private static final int CALLBACK_THREADS = 4;
  private static final Duration IDLE_LIFE = Duration.ofSeconds(30);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);
  private static final System.Logger LOG = System.getLogger("io.okuri");

  private final ScheduledThreadPoolExecutor loop =
      new ScheduledThreadPoolExecutor(1, named("loop"));
  private final ThreadPoolExecutor store =
      new ThreadPoolExecutor(
          STORE_THREADS,
          STORE_THREADS,
          IDLE_LIFE.toSeconds(),
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          named("store"));

  /**
   * This kind of pool adds a thread for a callback that joins another future, and so cannot jam.
   */
  private final ForkJoinPool callbacks =
      new ForkJoinPool(CALLBACK_THREADS, CallbackThread::new, null, /* asyncMode= */ true);

  /**
   * Posted tasks, run in bulk: one entry each in the scheduler's heap would cost more than a send.
   */
  private List<Runnable> inbox = new ArrayList<>();

  private boolean stopped;

  public Threads() {
    loop.setRemoveOnCancelPolicy(true);
    loop.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    store.allowCoreThreadTimeOut(true);
  }

  @Override
  public Moment now() {
    return new Moment(System.nanoTime());
  }

  @Override
  public Timer at(Moment when, Runnable task) {
    try {
      long delay = Math.max(0, when.since(now()).toNanos());
      Future<?> scheduled = loop.schedule(guarded(task), delay, TimeUnit.NANOSECONDS);
      return () -> scheduled.cancel(false);
    } catch (RejectedExecutionException stopped) {
      return () -> {};
    }
  }

  /** Runs a task on the loop, from any thread, and says false if the loop has stopped. */
  public synchronized boolean post(Runnable task) {
    if (stopped) {
      return false;
    }
    if (inbox.isEmpty()) {
      loop.execute(() -> takeInbox().forEach(posted -> guarded(posted).run()));
    }
    return inbox.add(task);
  }

  public Executor store() {
    return store;
  }

  /**
   * Threads for one worker's handler, as many as are asked for at once. The caller shuts it down.
   */
  public static ExecutorService forHandlers(String queue) {
    return Executors.newCachedThreadPool(named("worker-" + queue));
  }

  /** Runs the application's code, away from the loop. */
  public void callBack(Runnable task) {
    try {
      callbacks.execute(guarded(task));
    } catch (RejectedExecutionException stopped) {
      guarded(task).run();
    }
  }

  /** Stops them all, after the callbacks that are due have run. */
  public void stop() {
    synchronized (this) {
      stopped = true;
    }
    loop.shutdown();
    await(loop);
    store.shutdownNow();
    await(store);
    callbacks.shutdown();
    if (ForkJoinTask.getPool() != callbacks) {
      await(callbacks);
    }
  }

  private synchronized List<Runnable> takeInbox() {
    List<Runnable> posted = inbox;
    inbox = new ArrayList<>();
    return posted;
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

  private static Runnable guarded(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException | Error e) {
        LOG.log(Level.ERROR, "a task failed", e);
      }
    };
  }

  /** Daemons, so that a node that was never closed does not keep the JVM alive. */
  private static ThreadFactory named(String role) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, "okuri-" + role + "-" + count.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }

  private static final class CallbackThread extends ForkJoinWorkerThread {
    CallbackThread(ForkJoinPool pool) {
      super(pool);
    }

    @Override
    protected void onStart() {
      setName("okuri-callback-" + getPoolIndex());
    }
  }
}
