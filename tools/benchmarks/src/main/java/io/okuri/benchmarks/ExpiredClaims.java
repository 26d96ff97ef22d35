package io.okuri.benchmarks;

import io.okuri.Delivery;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.QueueStats;
import io.okuri.ReceiveOptions;
import io.okuri.Worker;
import io.okuri.benchmarks.load.Ledger;
import io.okuri.benchmarks.load.MeteredStore;
import io.okuri.benchmarks.load.ParallelTasks;
import io.okuri.benchmarks.load.Workload;
import io.okuri.local.ManualClock;
import io.okuri.local.MemoryStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Drains a backlog whose claims have all expired five times, on the {@link S3Like} store. */
final class ExpiredClaims {
  private static final String NAME = "jobs";
  private static final int EXPIRIES = 5;
  private static final int ATTEMPTS = 10;
  private static final int CONCURRENCY = 64;
  private static final int RECEIVERS = 8;
  private static final ReceiveOptions TEN = ReceiveOptions.upTo(10);
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private enum Consumer {
    WORKER,
    RECEIVERS
  }

  private record Drain(int messages, double seconds, long puts) {
    List<String> row(String what) {
      return List.of(
          what,
          Unit.PLAIN.format(messages),
          Unit.SECONDS.format(seconds),
          Unit.A_SECOND.format(messages / seconds),
          Unit.PLAIN.format((double) puts));
    }
  }

  private ExpiredClaims() {}

  static Report run(RunSize scale) throws InterruptedException {
    Drain first = drain(scale.count(2_000), ATTEMPTS, Consumer.WORKER);
    List<List<String>> rows =
        List.of(
            first.row("Worker"),
            drain(scale.count(20_000), ATTEMPTS, Consumer.WORKER).row("Worker"),
            drain(scale.count(2_000), ATTEMPTS, Consumer.RECEIVERS).row("Receivers"),
            drain(scale.count(100), EXPIRIES + 1, Consumer.WORKER).row("Worker, last attempt"));
    return new Report(
            List.of(
                Measurement.of("A worker drains 2,000", first.seconds(), Unit.SECONDS).atMost(20)),
            List.of(new Table(List.of("Consumer", "Messages", "Drained in", "Rate", "PUTs"), rows)),
            Map.of())
        .withFiguresInTables();
  }

  private static Drain drain(int count, int maxAttempts, Consumer consumer)
      throws InterruptedException {
    MemoryStore objects = new MemoryStore();
    Ledger ledger = new Ledger(Workload.BODY_BYTES);
    fill(objects, ledger, count, maxAttempts);
    MeteredStore store = new MeteredStore(new S3Like(objects));
    try (Okuri okuri = Okuri.open(store, OkuriOptions.defaults())) {
      MessageQueue queue = okuri.queue(NAME);
      long start = System.nanoTime();
      if (consumer == Consumer.WORKER) {
        Worker worker =
            queue.worker(job -> ledger.arrive(job.body())).concurrency(CONCURRENCY).start();
        ledger.awaitAll(PATIENCE);
        worker.close();
      } else {
        receiveAll(queue, ledger, count);
      }
      Drain drain = new Drain(count, (System.nanoTime() - start) / 1e9, store.requests().puts());
      QueueStats left = queue.stats();
      if (!left.isEmpty() || left.deadLetters() > 0) {
        throw new IllegalStateException("messages were handled but not acked: " + left);
      }
      return drain;
    }
  }

  /** The outage takes no real time: it is an hour ago, on a manual clock and with no latency. */
  private static void fill(MemoryStore objects, Ledger ledger, int count, int maxAttempts) {
    ManualClock clock = new ManualClock(Instant.now().minus(Duration.ofHours(1)));
    try (Okuri okuri = Okuri.open(objects, OkuriOptions.defaults().withClock(clock))) {
      MessageQueue queue =
          okuri.openOrCreate(NAME, QueueOptions.none().withMaxAttempts(maxAttempts));
      BulkSender.send(queue, count, () -> Message.of(ledger.issue(0)));
      for (int attempt = 1; attempt <= EXPIRIES; attempt++) {
        long claimed =
            Stream.generate(() -> queue.receive(TEN).size())
                .takeWhile(size -> size > 0)
                .mapToLong(size -> size)
                .sum();
        if (claimed != count) {
          throw new IllegalStateException(
              "attempt %d claimed %d of %d messages".formatted(attempt, claimed, count));
        }
        clock.advance(Duration.ofMinutes(1));
      }
    }
  }

  private static void receiveAll(MessageQueue queue, Ledger ledger, int count)
      throws InterruptedException {
    Callable<Integer> receiver =
        () -> {
          while (ledger.arrived() < count) {
            List<Delivery> received = queue.receive(TEN);
            received.forEach(message -> ledger.arrive(message.body()));
            queue.ackAll(received.stream().map(Delivery::receipt).toList());
          }
          return count;
        };
    Callable<Integer> auditor =
        () -> {
          ledger.awaitAll(PATIENCE);
          return count;
        };
    ParallelTasks.run(
        Stream.concat(Stream.of(auditor), Collections.nCopies(RECEIVERS, receiver).stream())
            .toList());
  }
}
