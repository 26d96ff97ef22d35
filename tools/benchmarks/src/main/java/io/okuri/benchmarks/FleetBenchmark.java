package io.okuri.benchmarks;

import static io.okuri.benchmarks.FleetShape.coordinated;
import static io.okuri.benchmarks.FleetShape.onTheBucket;
import static io.okuri.benchmarks.Unit.DOLLARS;
import static io.okuri.benchmarks.Unit.MILLIS;
import static io.okuri.benchmarks.Unit.PLAIN;

import io.okuri.benchmarks.load.Fleet;
import io.okuri.benchmarks.load.FleetOutcome;
import io.okuri.local.MemoryStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Replicas that each send a little and run a worker, at the sizes that have targets. */
final class FleetBenchmark {
  private static final String REAL = "real";
  private static final String VIRTUAL = "virtual";
  private static final int IDLE_QUEUES = 20;
  private static final int SQS_LONG_POLL_SECONDS = 20;
  private static final int BURST = 100;

  /** One run, which is held to targets under its name. */
  private final class Run {
    private final String name;
    private final FleetOutcome outcome;

    Run(String name, FleetOutcome outcome) {
      this.name = name;
      this.outcome = outcome;
    }

    Run dollars(double limit) {
      return target("a month", outcome.dollarsAMonth(), DOLLARS, limit);
    }

    Run putsAMessage(double limit) {
      return target("PUTs a message", outcome.putsAMessage(), PLAIN, limit);
    }

    Run p50(double limit) {
      return target("p50", outcome.handlerP50(), MILLIS, limit);
    }

    Run p99(double limit) {
      return target("p99", outcome.handlerP99(), MILLIS, limit);
    }

    private Run target(String what, double value, Unit unit, double limit) {
      figures.add(Measurement.of(name + ": " + what, value, unit).atMost(limit));
      return this;
    }
  }

  private final RunSize scale;
  private final List<Measurement> figures = new ArrayList<>();
  private final List<List<String>> rows = new ArrayList<>();
  private double failedSends;

  private FleetBenchmark(RunSize scale) {
    this.scale = scale;
  }

  static Report onlyTheBucket(RunSize scale) throws InterruptedException {
    FleetBenchmark runs = new FleetBenchmark(scale);
    runs.real(onTheBucket(1, 1)).putsAMessage(2).p50(250);
    // These two may be no slower than in release 0.1.
    runs.real(onTheBucket(10, 1)).dollars(300).p99(1_148);
    runs.real(onTheBucket(50, 0.2)).dollars(500).p99(1_336);
    runs.real(onTheBucket(50, 1)).dollars(900).p99(10_000);
    runs.virtual(onTheBucket(200, 1), "", Duration.ZERO).dollars(1_500);
    return runs.report();
  }

  static Report withACoordinator(RunSize scale) throws InterruptedException {
    FleetBenchmark runs = new FleetBenchmark(scale);
    runs.real(coordinated(10, 1)).dollars(100).p50(200).p99(500);
    runs.real(coordinated(50, 1)).dollars(150).p50(200).p99(500);
    runs.virtual(coordinated(200, 1), "", Duration.ZERO).dollars(200).p50(200).p99(500);
    runs.virtual(coordinated(1_000, 1), "", Duration.ZERO).dollars(350).p99(800);
    runs.virtual(coordinated(200, 1), ", one write a second to a key", Duration.ofSeconds(1))
        .dollars(250)
        .p99(700);
    runs.idle(Duration.ofSeconds(1)).dollars(25).p99(500);
    runs.idle(Duration.ofSeconds(20)).dollars(2).p99(500);
    runs.shortLivedSenders().putsAMessage(3).p99(2_000);
    return runs.report();
  }

  private Run real(FleetShape shape) throws InterruptedException {
    return add(shape.size(), REAL, shape.inRealTime(scale), shape.sqsDollars());
  }

  private Run virtual(FleetShape shape, String note, Duration writeInterval) {
    return add(
        shape.size() + note,
        VIRTUAL,
        shape.inVirtualTime(writeInterval, scale),
        shape.sqsDollars());
  }

  private Run idle(Duration poll) throws InterruptedException {
    FleetShape shape = coordinated(200, 0);
    int queues = scale == RunSize.FULL ? IDLE_QUEUES : 2;
    int slowingSeconds = 20 + 3 * (int) poll.toSeconds();
    try (Fleet fleet = new Fleet(new S3Like(new MemoryStore()))) {
      return add(
          "200 idle, %d queues, idle poll %ds".formatted(IDLE_QUEUES, poll.toSeconds()),
          REAL,
          fleet
              .start(shape.replicasAt(scale), queues, shape.options().withIdlePoll(poll))
              .idle(
                  scale.seconds(slowingSeconds),
                  scale.seconds(poll.toSeconds() > 1 ? 60 : 20),
                  scale.count(20)),
          FleetShape.sqsDollars((double) shape.replicas() * IDLE_QUEUES / SQS_LONG_POLL_SECONDS));
    }
  }

  private Run shortLivedSenders() throws InterruptedException {
    FleetShape workers = coordinated(10, 0);
    try (Fleet fleet = new Fleet(new S3Like(new MemoryStore()))) {
      fleet.start(workers.replicasAt(scale), 1, workers.options());
      FleetOutcome bursts =
          fleet.bursts(scale.count(BURST), scale.count(2), scale.count(3), scale.seconds(2));
      return add(BURST + " short-lived senders at once", REAL, bursts, Double.NaN);
    }
  }

  private Run add(String name, String time, FleetOutcome outcome, double sqsDollars) {
    failedSends += (double) outcome.failedSends();
    rows.add(
        List.of(
            name,
            time,
            DOLLARS.format(outcome.dollarsAMonth()),
            DOLLARS.format(sqsDollars),
            PLAIN.format(outcome.putsAMessage()),
            MILLIS.format(outcome.sendP99()),
            MILLIS.format(outcome.handlerP50()),
            MILLIS.format(outcome.handlerP99()),
            Long.toString(outcome.failedSends())));
    return new Run(name, outcome);
  }

  private Report report() {
    figures.add(Measurement.of("Sends that failed, in all", failedSends, PLAIN).atMost(0));
    List<String> header =
        List.of(
            "Replicas × sends a second",
            "Time",
            "A month",
            "SQS",
            "PUTs a message",
            "Send p99",
            "To handler p50",
            "p99",
            "Failed sends");
    return new Report(figures, List.of(new Table(header, rows)), Map.of()).withFiguresInTables();
  }
}
