package io.okuri.benchmarks;

import static io.okuri.benchmarks.Unit.DOLLARS;

import io.okuri.Durations;
import io.okuri.OkuriOptions;
import io.okuri.benchmarks.load.Outcome;
import io.okuri.benchmarks.load.ParallelTasks;
import io.okuri.benchmarks.load.Prices;
import io.okuri.benchmarks.load.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What a message's whole life costs in requests, between one producer and one consumer node. */
final class CostBenchmark {
  private static final List<Double> LIGHT_RATES = List.of(0.1, 1.0, 10.0, 100.0);
  private static final List<Double> HEAVY_RATES = List.of(1_000.0, 10_000.0);
  private static final List<Duration> LINGERS =
      List.of(Duration.ZERO, Duration.ofMillis(100), Duration.ofSeconds(1));
  private static final Duration MONTH = Duration.ofDays(30);

  /** A million messages on SQS take three million requests, or a tenth of that in batches. */
  private static final double SQS_SINGLY = 3 * 0.40;

  private static final double SQS_IN_TENS = SQS_SINGLY / 10;

  private record Cell(double rate, Duration linger, Outcome run) {}

  private CostBenchmark() {}

  static Report run(RunSize scale) throws InterruptedException {
    // The light cells mostly wait, so they can share the processor. The heavy ones cannot.
    List<Callable<Cell>> light = new ArrayList<>();
    for (double rate : LIGHT_RATES) {
      for (Duration linger : LINGERS) {
        light.add(() -> measure(rate, linger, scale.seconds(5), scale.seconds(60)));
      }
    }
    List<Cell> cells = new ArrayList<>(ParallelTasks.run(light));
    for (double rate : HEAVY_RATES) {
      for (Duration linger : LINGERS) {
        cells.add(measure(rate, linger, scale.seconds(2), scale.seconds(18)));
      }
    }
    return new Report(
            List.of(
                target(cells, 100, 1.00), target(cells, 1_000, 0.15), target(cells, 10_000, 0.03)),
            List.of(prices(), costs(cells), breakEvens(cells)),
            Map.of())
        .withFiguresInTables();
  }

  /** What tenants and priorities add. */
  static Report ofSharing(RunSize scale) throws InterruptedException {
    List<List<String>> rows = new ArrayList<>();
    double ratio = 0;
    for (double rate :
        scale == RunSize.FULL ? List.of(100.0, 10_000.0, 1_000.0) : List.of(1_000.0)) {
      Workload workload = Workload.paced(rate).lasting(scale.seconds(3), scale.seconds(15));
      double plain = S3Like.run(workload).dollarsAMillion(Prices.S3);
      Outcome shared = S3Like.run(workload.sharedBy(100, 3));
      ratio = shared.dollarsAMillion(Prices.S3) / plain;
      rows.add(
          List.of(
              Unit.A_SECOND.format(rate),
              DOLLARS.format(plain),
              DOLLARS.format(ratio * plain),
              Unit.MILLIS.format(shared.delivery().millisAt(99))));
    }
    return new Report(
            List.of(
                Measurement.of("Shared against plain, at 1,000/s", ratio, Unit.TIMES).atMost(1.5)),
            List.of(
                new Table(
                    List.of("Rate", "A million, plain", "Shared", "Shared, to handler p99"), rows)),
            Map.of())
        .withFiguresInTables();
  }

  /** What records and results add. */
  static Report ofTracking(RunSize scale) throws InterruptedException {
    List<List<String>> rows = new ArrayList<>();
    List<Measurement> figures = new ArrayList<>();
    for (double rate :
        scale == RunSize.FULL ? List.of(10.0, 100.0, 1_000.0, 10_000.0) : List.of(100.0)) {
      Supplier<Workload> paced =
          () -> Workload.paced(rate).lasting(scale.seconds(3), scale.seconds(20));
      Outcome plain = S3Like.run(paced.get());
      for (int bytes : rate == 100 ? List.of(100, 10_000) : List.of(100)) {
        Outcome tracked = S3Like.run(paced.get().tracked(bytes));
        double ratio = requestsAJob(tracked) / requestsAJob(plain);
        if (rate == 100 && bytes == 100) {
          figures.add(
              Measurement.of("Requests, tracked against plain, at 100/s", ratio, Unit.TIMES)
                  .atMost(2));
        }
        rows.add(
            List.of(
                Unit.A_SECOND.format(rate),
                Unit.PLAIN.format(bytes),
                Unit.TIMES.format(ratio),
                DOLLARS.format(plain.dollarsAMillion(Prices.S3)),
                DOLLARS.format(tracked.dollarsAMillion(Prices.S3)),
                Unit.MILLIS.format(tracked.delivery().millisAt(99))));
      }
    }
    List<String> heads =
        List.of(
            "Rate",
            "Bytes of a result",
            "Requests",
            "A million, plain",
            "Tracked",
            "Tracked, to handler p99");
    return new Report(figures, List.of(new Table(heads, rows)), Map.of()).withFiguresInTables();
  }

  private static double requestsAJob(Outcome run) {
    return (double) run.requests().total() / run.sent();
  }

  private static Cell measure(double rate, Duration linger, Duration warmUp, Duration measured)
      throws InterruptedException {
    return new Cell(
        rate, linger, S3Like.run(Workload.paced(rate).linger(linger).lasting(warmUp, measured)));
  }

  private static Measurement target(List<Cell> cells, double rate, double limit) {
    Cell cell =
        with(OkuriOptions.defaults().linger(), cells)
            .filter(c -> c.rate() == rate)
            .findFirst()
            .orElseThrow();
    String what = "A million messages at " + Unit.A_SECOND.format(rate);
    return Measurement.of(what, cell.run().dollarsAMillion(Prices.S3), DOLLARS).atMost(limit);
  }

  private static Table prices() {
    return new Table(
        row(List.of("List price of a million"), Prices::provider),
        List.of(
            row(List.of("PUTs"), prices -> DOLLARS.format(prices.put())),
            row(List.of("GETs"), prices -> DOLLARS.format(prices.get()))));
  }

  private static Table costs(List<Cell> cells) {
    return new Table(
        row(List.of("Rate", "Linger", "Send p50", "PUTs", "GETs"), Prices::provider),
        cells.stream().map(CostBenchmark::costRow).toList());
  }

  private static List<String> costRow(Cell cell) {
    Outcome run = cell.run();
    double millionsAMonth = cell.rate() * MONTH.toSeconds() / 1e6;
    return row(
        List.of(
            Unit.A_SECOND.format(cell.rate()),
            linger(cell.linger()),
            Unit.MILLIS.format(run.send().millisAt(50)),
            Unit.PLAIN.format((double) run.requests().puts() / run.sent()),
            Unit.PLAIN.format((double) run.requests().gets() / run.sent())),
        prices ->
            "%s (%s)"
                .formatted(
                    DOLLARS.format(run.dollarsAMillion(prices)),
                    DOLLARS.format(run.dollarsAMillion(prices) * millionsAMonth)));
  }

  private static Table breakEvens(List<Cell> cells) {
    List<List<String>> rows = new ArrayList<>();
    for (double sqs : List.of(SQS_SINGLY, SQS_IN_TENS)) {
      String how = (sqs == SQS_SINGLY ? "Singly, " : "In tens, ") + DOLLARS.format(sqs);
      for (Duration linger : LINGERS) {
        rows.add(
            row(List.of(how, linger(linger)), prices -> curve(cells, linger, prices).below(sqs)));
      }
    }
    return new Table(row(List.of("SQS is cheaper below", "Linger"), Prices::provider), rows);
  }

  private static CostCurve curve(List<Cell> cells, Duration linger, Prices prices) {
    return new CostCurve(
        with(linger, cells)
            .sorted(Comparator.comparingDouble(Cell::rate))
            .map(cell -> new CostCurve.Point(cell.rate(), cell.run().dollarsAMillion(prices)))
            .toList());
  }

  private static Stream<Cell> with(Duration linger, List<Cell> cells) {
    return cells.stream().filter(cell -> cell.linger().equals(linger));
  }

  private static String linger(Duration linger) {
    return linger.isZero() ? "0" : Durations.format(linger);
  }

  /** Some cells, and then one for each provider. */
  private static List<String> row(List<String> first, Function<Prices, String> cell) {
    return Stream.concat(first.stream(), Prices.ALL.stream().map(cell)).toList();
  }
}
