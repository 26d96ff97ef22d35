package io.okuri.cli.command;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Turns Ctrl-C, or a SIGTERM, into an interrupt of work that has to clean up after itself. */
public final class InterruptOnSignal {
  private static final Duration GRACE = Duration.ofMinutes(1);

  private InterruptOnSignal() {}

  /** Runs the work on this thread. If the process is told to end, it first waits for the work. */
  public static <T> T run(Supplier<T> work) {
    Thread worker = Thread.currentThread();
    CountDownLatch over = new CountDownLatch(1);
    Thread hook = new Thread(() -> interruptAndAwait(worker, over), "okuri-cli-shutdown");
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      return work.get();
    } finally {
      over.countDown();
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException shuttingDown) {
        // The hook is running, and has just been let go.
      }
    }
  }

  private static void interruptAndAwait(Thread worker, CountDownLatch over) {
    worker.interrupt();
    try {
      over.await(GRACE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
