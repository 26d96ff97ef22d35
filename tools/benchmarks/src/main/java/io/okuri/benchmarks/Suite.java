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
    all.put("gateway", new GatewayBenchmark(root));
    all.put("gateway-fleet", GatewayFleetBenchmark::run);
    all.put("throughput", ModelledS3Benchmarks::throughput);
    all.put("prefetch", WorkerBenchmarks::prefetch);
    all.put("latency", ModelledS3Benchmarks::latency);
    all.put("cost", CostBenchmark::run);
    all.put("idle", WorkerBenchmarks::idle);
    all.put("many-consumers", ModelledS3Benchmarks::manyConsumers);
    all.put("waiting-consumers", ModelledS3Benchmarks::waitingConsumers);
    all.put("contention", Contention::run);
    all.put("quiet-producers", ModelledS3Benchmarks::quietProducers);
    all.put("fleet", FleetBenchmark::onlyTheBucket);
    all.put("fleet-coordinated", FleetBenchmark::withACoordinator);
    all.put("fleet-curve", FleetCurve::run);
    all.put("failover", FailoverBenchmark::run);
    all.put("flood", FloodBenchmark::run);
    all.put("limits", LimitsBenchmark::run);
    all.put("blocked-groups", BlockedGroupsBenchmark::run);
    all.put("sharing-cost", CostBenchmark::ofSharing);
    all.put("job-cost", CostBenchmark::ofTracking);
    all.put("job-records", JobRecordsBenchmark::run);
    all.put("backlog-ready", BacklogBenchmark.READY);
    all.put("backlog-delayed", BacklogBenchmark.DELAYED);
    all.put("backlog-nacked", BacklogBenchmark.NACKED);
    all.put("expired-claims", ExpiredClaims::run);
    all.put("slow-link", SlowLink::run);
    all.put("cold-start", new ColdStart(root.resolve("okuri")));
    return all;
  }
}
