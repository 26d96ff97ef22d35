package io.okuri.benchmarks;

import io.okuri.Delivery;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueStats;
import io.okuri.ReceiveOptions;
import io.okuri.benchmarks.load.Ledger;
import io.okuri.benchmarks.load.MeteredStore;
import io.okuri.benchmarks.load.Workload;
import io.okuri.spi.Stores;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Shows that a huge backlog, in a {@code file:} store, burdens neither a manifest nor a node. */
enum BacklogBenchmark implements Benchmark {
  READY(10_000_000) {
    @Override
    void fill(MessageQueue queue, int count) {
      BulkSender.send(queue, count, BacklogBenchmark::small);
    }
  },

  DELAYED(1_000_000) {
    @Override
    void fill(MessageQueue queue, int count) {
      BulkSender.send(queue, count, () -> small().withDelay(randomDelay()));
    }
  },

  NACKED(200_000) {
    @Override
    void fill(MessageQueue queue, int count) {
      BulkSender.send(queue, count, BacklogBenchmark::small);
      for (List<Delivery> batch = queue.receive(NACK_BATCH);
          !batch.isEmpty();
          batch = queue.receive(NACK_BATCH)) {
        queue.nackAll(batch.stream().map(Delivery::receipt).toList(), HOUR);
      }
    }
  };

  private static final String NAME = "backlog";
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration YEAR = Duration.ofDays(365);
  private static final ReceiveOptions NACK_BATCH = ReceiveOptions.upTo(100);
  private static final int SMALL_BYTES = 16;
  private static final int ROUND = 20_000;
  private static final int PAIRS = 21;

  /** Messages a second, and the median of each pair's ratio of them. */
  private record Speeds(double onBacklog, double onEmpty, double ratio) {}

  private final int size;

  BacklogBenchmark(int size) {
    this.size = size;
  }

  abstract void fill(MessageQueue queue, int count);

  @Override
  public Report run(RunSize scale) throws IOException, InterruptedException {
    int count = scale.count(size);
    try (ScratchDirectory scratch = ScratchDirectory.create();
        MeteredStore store = new MeteredStore(Stores.open(scratch.store()))) {
      try (Okuri filler = Okuri.open(store, OkuriOptions.defaults())) {
        MessageQueue queue = filler.openOrCreate(NAME);
        fill(queue, count);
        queue.send(small()); // For the newcomer, and behind everything else.
      }
      long requests = FreshNodeProcess.requestsToFirstMessage(scratch.store(), NAME);
      try (Okuri sender = Okuri.open(store, OkuriOptions.defaults())) {
        MessageQueue queue = sender.queue(NAME);
        int round = scale.count(ROUND);
        int pairs = scale.count(PAIRS);
        Speeds speeds = race(queue, sender.openOrCreate("empty"), round, pairs);
        long delayed = this == READY ? 0 : count;
        expect(queue.stats(), count - delayed + (long) round * pairs, delayed);
        return Report.of(
            Measurement.of("Largest manifest", store.largestManifest() / 1024.0, Unit.KIB)
                .under(256),
            Measurement.of("Requests to a new node's first message", (double) requests, Unit.PLAIN)
                .atMost(20),
            Measurement.of("Sends, empty queue", speeds.onEmpty(), Unit.A_SECOND),
            Measurement.of("Sends, this backlog", speeds.onBacklog(), Unit.A_SECOND),
            Measurement.of("Median ratio of the pairs", speeds.ratio(), Unit.TIMES).atLeast(0.8));
      }
    }
  }

  /** Times the queues in pairs of rounds, each going first in turn, so that noise hits both. */
  private static Speeds race(MessageQueue backlog, MessageQueue empty, int round, int pairs) {
    double[] onBacklog = new double[pairs];
    double[] onEmpty = new double[pairs];
    for (int pair = 0; pair < pairs; pair++) {
      if (pair % 2 == 0) {
        onBacklog[pair] = speed(backlog, round);
        onEmpty[pair] = speed(empty, round);
      } else {
        onEmpty[pair] = speed(empty, round);
        onBacklog[pair] = speed(backlog, round);
      }
      empty.admin().purge();
      empty.admin().gc(); // Or the deletes would run during the next round.
    }
    double[] ratios = new double[pairs];
    Arrays.setAll(ratios, pair -> onBacklog[pair] / onEmpty[pair]);
    return new Speeds(Samples.median(onBacklog), Samples.median(onEmpty), Samples.median(ratios));
  }

  private static double speed(MessageQueue queue, int count) {
    Ledger bodies = new Ledger(Workload.BODY_BYTES);
    long start = System.nanoTime();
    BulkSender.send(queue, count, () -> Message.of(bodies.issue(start)));
    return count * 1e9 / (System.nanoTime() - start);
  }

  private static void expect(QueueStats stats, long ready, long delayed) {
    if (stats.ready() != ready || stats.delayed() != delayed || stats.inFlight() != 0) {
      throw new IllegalStateException(
          "expected %d ready and %d delayed, but found %s".formatted(ready, delayed, stats));
    }
  }

  private static Message small() {
    byte[] body = new byte[SMALL_BYTES];
    ThreadLocalRandom.current().nextBytes(body);
    return Message.of(body);
  }

  private static Duration randomDelay() {
    return Duration.ofMillis(
        ThreadLocalRandom.current().nextLong(HOUR.toMillis(), YEAR.toMillis()));
  }
}
