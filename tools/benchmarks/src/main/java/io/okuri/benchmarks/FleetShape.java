package io.okuri.benchmarks;

import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.QueueOptions;
import io.okuri.benchmarks.load.Fleet;
import io.okuri.benchmarks.load.FleetOutcome;
import io.okuri.engine.virtual.VirtualFleet;
import io.okuri.local.MemoryStore;
import java.time.Duration;
import java.util.List;

/**
 * A fleet on one shard of the S3-like store, which can be run in real or in virtual time.
 *
 * @param rate each replica's sends a second
 * @param coordinated whether every replica listens for peers
 */
record FleetShape(int replicas, double rate, boolean coordinated) {
  private static final double SQS_DOLLARS_A_REQUEST = 0.40 / 1e6;
  private static final int SQS_REQUESTS_A_MESSAGE = 3;
  private static final int TINY_REPLICAS = 3;

  /** A slow fleet runs until it has sent this many, so that its p99 means something. */
  private static final int LEAST_MESSAGES = 120;

  static FleetShape onTheBucket(int replicas, double rate) {
    return new FleetShape(replicas, rate, false);
  }

  static FleetShape coordinated(int replicas, double rate) {
    return new FleetShape(replicas, rate, true);
  }

  /** What SQS charges for so many requests a second, in dollars a month. */
  static double sqsDollars(double requestsASecond) {
    return requestsASecond * SQS_DOLLARS_A_REQUEST * FleetOutcome.SECONDS_A_MONTH;
  }

  /** For a send, a receive and a delete of each message. */
  double sqsDollars() {
    return sqsDollars(replicas * rate * SQS_REQUESTS_A_MESSAGE);
  }

  String size() {
    return Unit.PLAIN.format(replicas) + " × " + Unit.PLAIN.format(rate);
  }

  OkuriOptions options() {
    return coordinated
        ? OkuriOptions.defaults().withPeers(PeerOptions.listenOn("127.0.0.1:0"))
        : OkuriOptions.defaults();
  }

  int replicasAt(RunSize scale) {
    return scale == RunSize.FULL ? replicas : Math.min(replicas, TINY_REPLICAS);
  }

  FleetOutcome inRealTime(RunSize scale) throws InterruptedException {
    int seconds = (int) Math.max(40, LEAST_MESSAGES / (replicas * rate));
    try (Fleet fleet = new Fleet(new S3Like(new MemoryStore()))) {
      return fleet
          .start(replicasAt(scale), 1, options())
          .steady(rate, scale.seconds(20), scale.seconds(seconds));
    }
  }

  /** With the store's least time between two writes to one key, which may be zero. */
  FleetOutcome inVirtualTime(Duration writeInterval, RunSize scale) {
    int seconds = (int) Math.max(60, 5 * LEAST_MESSAGES / (replicas * rate));
    VirtualFleet.Plan plan =
        new VirtualFleet.Plan(
            replicasAt(scale),
            rate,
            1,
            options(),
            QueueOptions.none(),
            writeInterval,
            Duration.ofSeconds(30),
            scale.seconds(seconds),
            1);
    VirtualFleet.Result result = VirtualFleet.run(plan, new MemoryStore());
    if (result.unhandled() > 0) {
      throw new IllegalStateException(result.unhandled() + " messages never arrived in " + this);
    }
    return new FleetOutcome(
        result.dollarsAMonth(),
        result.puts() * plan.length().toMillis() / 1e3 / result.sends().size(),
        result.failed(),
        millisAt(result.sends(), 99),
        millisAt(result.toHandler(), 50),
        millisAt(result.toHandler(), 99));
  }

  private static double millisAt(List<Duration> sorted, int percent) {
    return sorted.isEmpty()
        ? Double.NaN
        : VirtualFleet.Result.percentile(sorted, percent).toNanos() / 1e6;
  }
}
