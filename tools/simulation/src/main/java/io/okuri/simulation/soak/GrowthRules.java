package io.okuri.simulation.soak;

import io.okuri.simulation.soak.Violations.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * Judges the heap, the threads and the requests: a ceiling finds a fast leak, a trend a slow one.
 */
final class GrowthRules {
  /** The node's cache of 48 MiB, and room for the JVM's own objects and the idle queues. */
  static final long MAX_RESTING_HEAP = 72 << 20;

  /** The node's pools, and a thread for each job that may run, with some to spare. */
  static final long MAX_THREADS = 2L * Workload.QUEUES;

  /** A poll of each shard, and some commits, uploads and leases. */
  static final long MAX_REQUESTS = 2L * Workload.QUEUES;

  private static final int MAX_RESTS = 1_024;

  private final List<ResourceUsage> rests = new ArrayList<>();
  private final Violations violations;
  private long rounds;
  private long stride = 1;

  GrowthRules(Violations violations) {
    this.violations = violations;
  }

  /** Judges a sample from any moment. The heap's ceiling is then the JVM's own. */
  void check(ResourceUsage usage) {
    checkCeiling(Rule.THREADS, "threads", usage.threads(), MAX_THREADS);
    checkCeiling(Rule.REQUESTS, "requests", usage.requests(), MAX_REQUESTS);
  }

  /** Judges a sample from the end of a round, when the queues are empty. */
  void checkAtRest(ResourceUsage usage) {
    check(usage);
    checkCeiling(Rule.HEAP, "bytes were live at rest", usage.heapBytes(), MAX_RESTING_HEAP);
    if (rounds++ % stride == 0) {
      rests.add(usage);
    }
    if (rests.size() == MAX_RESTS) {
      // A very long run keeps every other sample, and from then on takes half as many.
      for (int i = 1; i < rests.size(); i++) {
        rests.remove(i);
      }
      stride *= 2;
    }
  }

  /** To be called once, after the last round. Fewer than three rounds show no trend. */
  void checkTrends() {
    if (rests.size() >= 3) {
      checkTrend(Rule.HEAP, "live bytes", ResourceUsage::heapBytes, 2 << 20);
      checkTrend(Rule.THREADS, "threads", ResourceUsage::threads, 24);
      checkTrend(Rule.REQUESTS, "requests", ResourceUsage::requests, 24);
    }
  }

  private void checkCeiling(Rule rule, String what, long value, long ceiling) {
    if (value > ceiling) {
      violations.add(rule, "%,d %s, and the limit is %,d".formatted(value, what, ceiling));
    }
  }

  /** A leak raises the floor of each third of the run. A warm-up or a spike raises one at most. */
  private void checkTrend(Rule rule, String what, ToLongFunction<ResourceUsage> value, long noise) {
    long[] floors = new long[3];
    for (int third = 0; third < 3; third++) {
      List<ResourceUsage> part =
          rests.subList(rests.size() * third / 3, rests.size() * (third + 1) / 3);
      floors[third] = part.stream().mapToLong(value).min().orElseThrow();
    }
    if (floors[1] - floors[0] > noise && floors[2] - floors[1] > noise) {
      violations.add(
          rule,
          "%s at rest kept growing: %,d, %,d, %,d"
              .formatted(what, floors[0], floors[1], floors[2]));
    }
  }
}
