package io.okuri.benchmarks;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Every benchmark, by name, in the order in which they run. */
final class Suite {
  private Suite() {}

  static Map<String, Benchmark> all(Path root) {
    Map<String, Benchmark> all = new LinkedHashMap<>();
    all.put("minio", OnMinio::run);
    all.put("gateway", new Gateway(root));
    all.put("throughput", Modelled::throughput);
    all.put("prefetch", Consumers::prefetch);
    all.put("latency", Modelled::latency);
    all.put("cost", Cost::run);
    all.put("idle", Consumers::idle);
    all.put("many-consumers", Modelled::manyConsumers);
    all.put("waiting-consumers", Modelled::waitingConsumers);
    all.put("contention", Contention::run);
    all.put("quiet-producers", Modelled::quietProducers);
    all.put("backlog-ready", Backlog.READY);
    all.put("backlog-delayed", Backlog.DELAYED);
    all.put("backlog-nacked", Backlog.NACKED);
    all.put("expired-claims", ExpiredClaims::run);
    all.put("slow-link", SlowLink::run);
    all.put("cold-start", new ColdStart(root.resolve("okuri")));
    return all;
  }
}
