package io.okuri.benchmarks;

import io.okuri.benchmarks.load.ParallelTasks;
import io.okuri.benchmarks.load.Workload;
import io.okuri.spi.ConditionalObjectStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;

/** A store's ceiling: PUT and then GET of 1 MiB objects, with no queue in between. */
final class RawStore {
  private static final int OBJECT_BYTES = 1 << 20;
  private static final int THREADS = 8;

  private RawStore() {}

  /** As many messages a second as would fill those objects. */
  static double rate(ConditionalObjectStore store, Duration time) throws InterruptedException {
    long start = System.nanoTime();
    Callable<List<String>> thread = () -> putAndGet(store, start + time.toNanos());
    List<String> keys =
        ParallelTasks.run(Collections.nCopies(THREADS, thread)).stream()
            .flatMap(List::stream)
            .toList();
    double objectsASecond = keys.size() * 1e9 / (System.nanoTime() - start);
    store.delete(keys);
    return objectsASecond * OBJECT_BYTES / Workload.BODY_BYTES;
  }

  private static List<String> putAndGet(ConditionalObjectStore store, long end) {
    byte[] body = new byte[OBJECT_BYTES];
    ThreadLocalRandom.current().nextBytes(body);
    List<String> keys = new ArrayList<>();
    do {
      String key = "raw/" + UUID.randomUUID();
      store.create(key, body);
      if (!Arrays.equals(store.read(key).orElseThrow().body(), body)) {
        throw new IllegalStateException(key + " came back changed");
      }
      keys.add(key);
    } while (System.nanoTime() - end < 0);
    return keys;
  }
}
