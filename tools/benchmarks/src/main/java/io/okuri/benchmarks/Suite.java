package io.okuri.benchmarks;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Every benchmark, by name, in the order in which they run. */
final class Suite {
  private Suite() {}

  static Map<String, Benchmark> all(Path root) {
    Map<String, Benchmark> all = new LinkedHashMap<>();
    all.put("backlog-ready", Backlog.READY);
    all.put("backlog-delayed", Backlog.DELAYED);
    all.put("backlog-nacked", Backlog.NACKED);
    return all;
  }
}
