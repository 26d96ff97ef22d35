package io.okuri.benchmarks.load;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Runs tasks side by side, each on a thread of its own. */
public final class ParallelTasks {
  private ParallelTasks() {}

  /** Gives the tasks' results in order. The first to fail interrupts the rest, and is thrown. */
  public static <T> List<T> run(List<Callable<T>> tasks) throws InterruptedException {
    ExecutorService threads = Executors.newCachedThreadPool(task -> new Thread(task, "okuri-load"));
    try {
      CompletionService<T> finished = new ExecutorCompletionService<>(threads);
      List<Future<T>> futures = tasks.stream().map(finished::submit).toList();
      for (int i = 0; i < futures.size(); i++) {
        finished.take().get();
      }
      List<T> results = new ArrayList<>();
      for (Future<T> future : futures) {
        results.add(future.get());
      }
      return results;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(e.getCause());
    } finally {
      threads.shutdownNow();
      threads.awaitTermination(1, TimeUnit.MINUTES);
    }
  }
}
