package io.okuri.benchmarks;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.ReceiveOptions;
import io.okuri.RetryLaterException;
import io.okuri.benchmarks.load.Ledger;
import io.okuri.local.MemoryStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Healthy FIFO groups beside blocked ones, and a shard's room for claims, on the {@link S3Like}
 * store.
 */
final class BlockedGroupsBenchmark {
  private static final String NAME = "jobs";
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Message POISON = Message.of("poison");

  private BlockedGroupsBenchmark() {}

  static Report run(RunSize scale) throws InterruptedException {
    int poisoned = scale.count(1_000_000);
    int claims = scale.count(25_000);
    List<Measurement> figures = new ArrayList<>();
    figures.addAll(
        finish(
            "Behind a poisoned group",
            poisoned + scale.count(1_000),
            i -> i < poisoned,
            i -> i < poisoned ? "poisoned" : "g" + i));
    figures.addAll(
        finish("With a tenth failing", scale.count(100_000), i -> i % 10 == 0, i -> "g" + i));
    figures.add(
        Measurement.of("Single claims that a shard holds at once", singleClaims(claims), Unit.PLAIN)
            .atLeast(claims));
    return new Report(figures, List.of(), Map.of());
  }

  /** Times a worker until it has handled every healthy message. */
  private static List<Measurement> finish(
      String what, int count, IntPredicate fails, IntFunction<String> group)
      throws InterruptedException {
    MemoryStore objects = new MemoryStore();
    Ledger healthy = new Ledger(Ledger.MIN_BYTES);
    PrimitiveIterator.OfInt numbers = IntStream.range(0, count).iterator();
    try (Okuri filler = Okuri.open(objects, OkuriOptions.defaults())) {
      BulkSender.send(
          filler.openOrCreate(NAME, QueueOptions.none().withFifo(true)),
          count,
          () -> {
            int i = numbers.nextInt();
            return (fails.test(i) ? POISON : Message.of(healthy.issue(0)))
                .withGroup(group.apply(i));
          });
    }
    try (Okuri okuri = Okuri.open(new S3Like(objects), OkuriOptions.defaults())) {
      long start = System.nanoTime();
      okuri
          .queue(NAME)
          .worker(
              job -> {
                if (job.body().length != Ledger.MIN_BYTES) {
                  throw new RetryLaterException(HOUR);
                }
                healthy.arrive(job.body());
              })
          .concurrency(64)
          .start();
      healthy.awaitAll(PATIENCE);
      return List.of(
          Measurement.of(what + ": healthy groups that finished", healthy.arrived(), Unit.PLAIN),
          Measurement.of(what + ": time", (System.nanoTime() - start) / 1e9, Unit.SECONDS));
    }
  }

  /** Each group of a FIFO queue is a claim of its own, and the largest kind. */
  private static double singleClaims(int count) {
    try (Okuri okuri = Okuri.open(new S3Like(new MemoryStore()), OkuriOptions.defaults())) {
      MessageQueue queue =
          okuri.openOrCreate(NAME, QueueOptions.none().withFifo(true).withVisibility(HOUR));
      AtomicInteger groups = new AtomicInteger();
      BulkSender.send(
          queue, 2 * count, () -> Message.of("job").withGroup("g" + groups.incrementAndGet()));
      while (!queue.receive(ReceiveOptions.upTo(500)).isEmpty()) {
        // Nothing is acked.
      }
      return (double) queue.stats().inFlight();
    }
  }
}
