package io.okuri.benchmarks;

import static io.okuri.benchmarks.Unit.DOLLARS;
import static io.okuri.benchmarks.Unit.MILLIS;

import io.okuri.benchmarks.load.FleetOutcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Fleets of many sizes and rates, in virtual time, with only the bucket and with a coordinator. */
final class FleetCurve {
  private static final List<Integer> REPLICAS = List.of(2, 5, 10, 20, 50, 100, 200);
  private static final List<Double> RATES = List.of(0.05, 0.2, 1.0, 5.0);
  private static final double CHARTED_RATE = 1.0;

  private record Point(FleetShape shape, FleetOutcome bucket, FleetOutcome coordinator) {
    static Point measure(int replicas, double rate, RunSize scale) {
      FleetShape shape = FleetShape.onTheBucket(replicas, rate);
      return new Point(
          shape,
          shape.inVirtualTime(Duration.ZERO, scale),
          FleetShape.coordinated(replicas, rate).inVirtualTime(Duration.ZERO, scale));
    }

    List<String> row() {
      return List.of(
          shape.size(),
          DOLLARS.format(shape.sqsDollars()),
          DOLLARS.format(bucket.dollarsAMonth()),
          MILLIS.format(bucket.handlerP50()),
          MILLIS.format(bucket.handlerP99()),
          DOLLARS.format(coordinator.dollarsAMonth()),
          MILLIS.format(coordinator.handlerP50()),
          MILLIS.format(coordinator.handlerP99()));
    }
  }

  private FleetCurve() {}

  static Report run(RunSize scale) {
    List<Point> points = new ArrayList<>();
    for (double rate : scale == RunSize.FULL ? RATES : List.of(CHARTED_RATE)) {
      REPLICAS.forEach(replicas -> points.add(Point.measure(replicas, rate, scale)));
    }
    double failed =
        points.stream()
            .mapToDouble(p -> (double) (p.bucket().failedSends() + p.coordinator().failedSends()))
            .sum();
    List<String> header =
        List.of(
            "Replicas × sends a second",
            "SQS",
            "The bucket",
            "p50",
            "p99",
            "A coordinator",
            "p50",
            "p99");
    return new Report(
        List.of(Measurement.of("Sends that failed, in all", failed, Unit.PLAIN).atMost(0)),
        List.of(new Table(header, points.stream().map(Point::row).toList())),
        Map.of(
            "fleet.svg",
            chart(points.stream().filter(point -> point.shape().rate() == CHARTED_RATE).toList())));
  }

  private static String chart(List<Point> points) {
    return new Chart(
            "replicas, each sending once a second", REPLICAS.stream().map(String::valueOf).toList())
        .panel(
            "Dollars a month",
            line("bucket", points, point -> point.bucket().dollarsAMonth()),
            line("peers", points, point -> point.coordinator().dollarsAMonth()),
            line("SQS", points, point -> point.shape().sqsDollars()))
        .panel(
            "Send to handler p99, in ms",
            line("bucket", points, point -> point.bucket().handlerP99()),
            line("peers", points, point -> point.coordinator().handlerP99()))
        .svg();
  }

  private static Chart.Line line(String name, List<Point> points, ToDoubleFunction<Point> value) {
    return new Chart.Line(name, points.stream().map(value::applyAsDouble).toList());
  }
}
