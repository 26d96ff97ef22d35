package io.okuri.benchmarks;

import static io.okuri.benchmarks.Unit.DOLLARS;
import static io.okuri.benchmarks.Unit.TIMES;

import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.benchmarks.load.FleetOutcome;
import io.okuri.benchmarks.load.MeteredStore;
import io.okuri.benchmarks.load.Prices;
import io.okuri.benchmarks.load.Requests;
import io.okuri.local.MemoryStore;
import io.okuri.sqs.SqsGateway;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What the same SQS clients cost the bucket through one gateway, and through four. */
final class GatewayFleetBenchmark {
  private static final int GATEWAYS = 4;

  private GatewayFleetBenchmark() {}

  static Report run(RunSize scale) throws InterruptedException {
    OkuriOptions alone = OkuriOptions.defaults();
    OkuriOptions peers = alone.withPeers(PeerOptions.listenOn("127.0.0.1:0"));
    List<Measurement> figures = new ArrayList<>();
    for (int rate : scale == RunSize.FULL ? List.of(10, 100) : List.of(20)) {
      double one = dollarsAMonth(1, alone, rate, scale);
      double coordinated = dollarsAMonth(GATEWAYS, peers, rate, scale);
      double racing = dollarsAMonth(GATEWAYS, alone, rate, scale);
      String load = rate + " messages a second: ";
      figures.add(Measurement.of(load + "one gateway, a month", one, DOLLARS));
      figures.add(
          Measurement.of(load + "four with a coordinator, to one", coordinated / one, TIMES)
              .atMost(1.25));
      figures.add(Measurement.of(load + "four without, to one", racing / one, TIMES));
    }
    return Report.of(figures.toArray(Measurement[]::new));
  }

  private static double dollarsAMonth(int count, OkuriOptions options, int rate, RunSize scale)
      throws InterruptedException {
    Duration measured = scale.seconds(30);
    List<SqsGateway> gateways = new ArrayList<>();
    try (MeteredStore store = new MeteredStore(new S3Like(new MemoryStore()))) {
      try {
        while (gateways.size() < count) {
          gateways.add(SqsGateway.builder().port(0).node(options).start(store));
        }
        Requests requests =
            SqsLoad.steady(gateways.stream().map(SqsGateway::uri).toList(), rate, measured, store);
        return Prices.S3.of(requests)
            * FleetOutcome.SECONDS_A_MONTH
            * 1e3
            / (double) measured.toMillis();
      } finally {
        gateways.forEach(SqsGateway::close);
      }
    }
  }
}
