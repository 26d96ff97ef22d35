package io.okuri.benchmarks;

import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.benchmarks.load.MeteredStore;
import io.okuri.local.MemoryStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** How long others wait behind a flood, on the {@link S3Like} store. */
final class FloodBenchmark {
  private static final String NAME = "jobs";
  private static final int FLOOD = 1_000_000;
  private static final int CONCURRENCY = 16;
  private static final long HANDLER_MILLIS = 20;

  /**
   * The longest waits of a run's probes, in milliseconds, or infinity for one that was given up.
   */
  private record Run(int tenants, double newTenant, double urgent, double manifestKib) {
    List<String> row() {
      return List.of(
          Unit.PLAIN.format(tenants),
          Double.isFinite(newTenant) ? Unit.MILLIS.format(newTenant) : "behind the flood",
          Unit.MILLIS.format(urgent),
          Unit.KIB.format(manifestKib));
    }
  }

  private FloodBenchmark() {}

  static Report run(RunSize scale) throws InterruptedException {
    List<Run> runs = new ArrayList<>();
    for (int tenants : scale == RunSize.FULL ? List.of(1, 50, 1_000, FLOOD) : List.of(1, 50)) {
      runs.add(behind(tenants, scale));
    }
    List<Measurement> figures = new ArrayList<>();
    for (Run run : runs.subList(0, 2)) {
      String flood = run.tenants() == 1 ? "Behind one tenant: " : "Behind 50 tenants: ";
      figures.add(
          Measurement.of(flood + "a new tenant", run.newTenant(), Unit.MILLIS).atMost(2000));
      figures.add(Measurement.of(flood + "priority 1", run.urgent(), Unit.MILLIS).atMost(2000));
    }
    figures.add(
        Measurement.of(
                "Largest manifest",
                runs.stream().mapToDouble(Run::manifestKib).max().orElseThrow(),
                Unit.KIB)
            .under(256));
    figures.add(
        Measurement.of("Share of priority 5, beside 1", shareOfTheLowest(scale), Unit.PERCENT)
            .atLeast(10));
    Table table =
        new Table(
            List.of("Tenants that flood", "A new tenant", "Priority 1", "Largest manifest"),
            runs.stream().map(Run::row).toList());
    return new Report(figures, List.of(table), Map.of());
  }

  private static Run behind(int tenants, RunSize scale) throws InterruptedException {
    MemoryStore objects = new MemoryStore();
    int filling = fill(objects, scale, i -> Message.of("flood").withTenant("t" + i % tenants));
    MeteredStore store = new MeteredStore(new S3Like(objects));
    BlockingQueue<String> started = new LinkedBlockingQueue<>();
    try (Okuri consumer = Okuri.open(store, OkuriOptions.defaults());
        Okuri producer = Okuri.open(new S3Like(objects), OkuriOptions.defaults())) {
      work(
          consumer,
          job -> {
            if (!job.text().equals("flood")) {
              started.add(job.text());
            }
          });
      MessageQueue queue = producer.queue(NAME);
      Thread.sleep(scale.seconds(3).toMillis());
      double urgent = 0;
      double newTenant = 0;
      for (int i = 0; i < scale.count(10); i++) {
        urgent =
            Math.max(
                urgent,
                probe(queue, Message.of("urgent").withTenant("t0").withPriority(1), started));
      }
      for (int i = 0; i < scale.count(10) && Double.isFinite(newTenant); i++) {
        newTenant =
            Math.max(newTenant, probe(queue, Message.of("new").withTenant("new" + i), started));
      }
      return new Run(
          tenants, newTenant, urgent, Math.max(filling, store.largestManifest()) / 1024.0);
    }
  }

  private static double probe(MessageQueue queue, Message message, BlockingQueue<String> started)
      throws InterruptedException {
    long start = System.nanoTime();
    queue.send(message);
    return message.text().equals(started.poll(10, TimeUnit.SECONDS))
        ? (System.nanoTime() - start) / 1e6
        : Double.POSITIVE_INFINITY;
  }

  private static double shareOfTheLowest(RunSize scale) throws InterruptedException {
    MemoryStore objects = new MemoryStore();
    fill(objects, scale, i -> Message.of("flood").withPriority(i % 2 == 0 ? 1 : 5));
    LongAdder all = new LongAdder();
    LongAdder lowest = new LongAdder();
    try (Okuri consumer = Okuri.open(new S3Like(objects), OkuriOptions.defaults())) {
      work(
          consumer,
          job -> {
            all.increment();
            lowest.add(job.priority() == 5 ? 1 : 0);
          });
      Thread.sleep(scale.seconds(10).toMillis());
    }
    return 100.0 * lowest.sum() / all.sum();
  }

  /** Gives the size of the largest manifest. */
  private static int fill(MemoryStore objects, RunSize scale, IntFunction<Message> messages) {
    MeteredStore store = new MeteredStore(objects);
    AtomicInteger next = new AtomicInteger();
    try (Okuri filler = Okuri.open(store, OkuriOptions.defaults())) {
      BulkSender.send(
          filler.openOrCreate(NAME),
          scale.count(FLOOD),
          () -> messages.apply(next.getAndIncrement()));
    }
    return store.largestManifest();
  }

  private static void work(Okuri node, Consumer<Job> onStart) {
    node.queue(NAME)
        .worker(
            job -> {
              onStart.accept(job);
              Thread.sleep(HANDLER_MILLIS);
            })
        .concurrency(CONCURRENCY)
        .start();
  }
}
