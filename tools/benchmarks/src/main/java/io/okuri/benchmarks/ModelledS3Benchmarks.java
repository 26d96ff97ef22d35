package io.okuri.benchmarks;

import static io.okuri.benchmarks.Unit.A_SECOND;
import static io.okuri.benchmarks.Unit.DOLLARS;
import static io.okuri.benchmarks.Unit.MILLIS;
import static io.okuri.benchmarks.Unit.PLAIN;

import io.okuri.benchmarks.load.Outcome;
import io.okuri.benchmarks.load.Prices;
import io.okuri.benchmarks.load.Workload;

/** The benchmarks that are one workload on the {@link S3Like} store. */
final class ModelledS3Benchmarks {
  private ModelledS3Benchmarks() {}

  static Report throughput(RunSize scale) throws InterruptedException {
    Outcome run = S3Like.run(Workload.flatOut().lasting(scale.seconds(8), scale.seconds(15)));
    return Report.of(
        Measurement.of("Sent, handled and acked", run.throughput(), A_SECOND).atLeast(50_000));
  }

  static Report latency(RunSize scale) throws InterruptedException {
    Outcome run = S3Like.run(lasting(scale, Workload.paced(100)));
    return Report.of(
        Measurement.of("Send p50", run.send().millisAt(50), MILLIS).atMost(200),
        Measurement.of("Send p99", run.send().millisAt(99), MILLIS),
        Measurement.of("Send to handler p50", run.delivery().millisAt(50), MILLIS).atMost(400),
        Measurement.of("Send to handler p99", run.delivery().millisAt(99), MILLIS).atMost(900));
  }

  static Report manyConsumers(RunSize scale) throws InterruptedException {
    Outcome run = S3Like.run(lasting(scale, Workload.paced(100).consumers(7)));
    return Report.of(
        Measurement.of("Send p99", run.send().millisAt(99), MILLIS).atMost(600),
        Measurement.of("Send to handler p99", run.delivery().millisAt(99), MILLIS),
        Measurement.of("A million messages", run.dollarsAMillion(Prices.S3), DOLLARS).atMost(2.50));
  }

  static Report waitingConsumers(RunSize scale) throws InterruptedException {
    Outcome run = S3Like.run(lasting(scale, Workload.paced(1).consumers(16)));
    double puts = (double) run.requests().puts() / run.sent();
    return Report.of(
        Measurement.of("PUT attempts a message", puts, PLAIN).atMost(5),
        Measurement.of("Send to handler p50", run.delivery().millisAt(50), MILLIS));
  }

  static Report quietProducers(RunSize scale) throws InterruptedException {
    Outcome run =
        S3Like.run(lasting(scale, Workload.paced(1).producers(32).consumers(0).shards(8)));
    return Report.of(
        Measurement.of("PUT attempts a commit", run.requests().attemptsACommit(), PLAIN)
            .atMost(1.5),
        Measurement.of("Send p99", run.send().millisAt(99), MILLIS).atMost(1_000));
  }

  private static Workload lasting(RunSize scale, Workload workload) {
    return workload.lasting(scale.seconds(4), scale.seconds(30));
  }
}
