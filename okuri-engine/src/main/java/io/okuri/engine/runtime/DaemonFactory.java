package io.okuri.engine.runtime;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Makes named daemons, so that a node that was never closed does not keep the JVM alive. A pool
 * makes a thread on whichever thread first needs one, so they inherit nothing from it. Their class
 * loader is that of the thread that made this factory.
 */
final class DaemonFactory implements ThreadFactory, ForkJoinPool.ForkJoinWorkerThreadFactory {
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
  private final AtomicInteger count = new AtomicInteger();
  private final String role;

  DaemonFactory(String role) {
    this.role = role;
  }

  @Override
  public Thread newThread(Runnable task) {
    return prepared(new Thread(null, task, "", 0, /* inheritThreadLocals= */ false));
  }

  /** This kind always inherits thread-locals, so only the node's own threads may ask for one. */
  @Override
  public ForkJoinWorkerThread newThread(ForkJoinPool pool) {
    return prepared(new ForkJoinWorkerThread(pool) {});
  }

  private <T extends Thread> T prepared(T thread) {
    thread.setName("okuri-" + role + "-" + count.incrementAndGet());
    thread.setDaemon(true);
    thread.setContextClassLoader(loader);
    return thread;
  }
}
