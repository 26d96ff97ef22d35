package io.okuri.benchmarks;

import static io.okuri.benchmarks.Unit.MILLIS;
import static io.okuri.benchmarks.Unit.PLAIN;
import static java.util.stream.Collectors.joining;

import io.okuri.benchmarks.failover.FailoverRun;
import io.okuri.benchmarks.failover.FailoverRun.Outage;
import io.okuri.benchmarks.failover.Signal;
import io.okuri.fixtures.StandaloneServer;
import io.okuri.fixtures.s3.MinioBucket;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** How soon sends resume on real MinIO, after the coordinator's process gets a signal. */
final class FailoverBenchmark {
  private FailoverBenchmark() {}

  static Report run(RunSize scale) throws IOException, InterruptedException {
    try (StandaloneServer<MinioBucket> minio = StandaloneServer.minio();
        ScratchDirectory logs = ScratchDirectory.create()) {
      MinioBucket bucket = minio.create();
      try (FailoverRun fleet =
          new FailoverRun(bucket, () -> OnMinio.client(bucket), logs.path(), scale.seconds(5))) {
        fleet.start(scale == RunSize.FULL ? 8 : 2);
        return measure(fleet, scale.count(3));
      }
    }
  }

  private static Report measure(FailoverRun fleet, int repeats)
      throws IOException, InterruptedException {
    List<Measurement> figures = new ArrayList<>();
    List<List<String>> rows = new ArrayList<>();
    for (Signal signal : Signal.values()) {
      List<Outage> outages = new ArrayList<>();
      for (int i = 0; i < repeats; i++) {
        outages.add(fleet.signalCoordinator(signal));
      }
      double longest =
          outages.stream().mapToDouble(o -> millis(o.longestSend())).max().orElseThrow();
      figures.add(
          Measurement.of("SIG" + signal + ": the longest send", longest, MILLIS)
              .atMost(targetMillis(signal)));
      rows.add(
          List.of(
              "SIG" + signal,
              each(outages, Outage::longestSend),
              each(outages, Outage::untilSuccessor)));
    }
    double alone = millis(fleet.killEveryListener());
    fleet.finish();
    figures.add(Measurement.of("No listener left: the longest send", alone, MILLIS));
    figures.add(Measurement.of("Messages, each stored once", (double) fleet.messages(), PLAIN));
    figures.add(Measurement.of("Redeliveries", (double) fleet.redeliveries(), PLAIN));
    List<String> header = List.of("Each time", "The longest send", "Until all use the successor");
    return new Report(figures, List.of(new Table(header, rows)), Map.of());
  }

  private static int targetMillis(Signal signal) {
    return switch (signal) {
      case KILL -> 3_000;
      case STOP -> 6_000;
      case TERM -> 1_000;
    };
  }

  private static String each(List<Outage> outages, Function<Outage, Duration> time) {
    return outages.stream().map(o -> MILLIS.format(millis(time.apply(o)))).collect(joining("; "));
  }

  private static double millis(Duration time) {
    return time.toNanos() / 1e6;
  }
}
