package io.okuri.benchmarks;

import io.okuri.benchmarks.load.InterceptingStore;
import io.okuri.benchmarks.load.Outcome;
import io.okuri.benchmarks.load.Trial;
import io.okuri.benchmarks.load.Workload;
import io.okuri.local.MemoryStore;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * A store in memory with a model of S3's latency: log-normal, whatever the object's size. A request
 * takes effect halfway through its time.
 */
final class S3Like extends InterceptingStore {
  private static final Duration GET_MEDIAN = Duration.ofMillis(25);
  private static final Duration PUT_MEDIAN = Duration.ofMillis(60);
  private static final double SIGMA = 0.4;

  S3Like(MemoryStore objects) {
    super(objects);
  }

  /** Runs a workload on a new store of this kind. */
  static Outcome run(Workload workload) throws InterruptedException {
    MemoryStore objects = new MemoryStore();
    return Trial.run(workload, () -> new S3Like(objects));
  }

  @Override
  protected <T> T around(Verb verb, Supplier<T> request) {
    Duration median = verb == Verb.GET ? GET_MEDIAN : PUT_MEDIAN;
    long nanos =
        (long) (median.toNanos() * Math.exp(SIGMA * ThreadLocalRandom.current().nextGaussian()));
    long start = System.nanoTime();
    parkUntil(start + nanos / 2);
    T result = request.get();
    parkUntil(start + nanos);
    return result;
  }

  private static void parkUntil(long moment) {
    while (moment - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(moment - System.nanoTime());
    }
  }
}
