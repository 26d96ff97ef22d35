package io.okuri.benchmarks;

import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.Rate;
import io.okuri.StoreException;
import io.okuri.benchmarks.load.InterceptingStore;
import io.okuri.benchmarks.load.ParallelTasks;
import io.okuri.local.MemoryStore;
import io.okuri.spi.ConditionalObjectStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/** Eight nodes under a queue's limits, on the {@link S3Like} store. */
final class LimitsBenchmark {
  private static final String NAME = "jobs";
  private static final int NODES = 8;
  private static final int CAP = 3;
  private static final Duration VISIBILITY = Duration.ofSeconds(3);
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private LimitsBenchmark() {}

  static Report run(RunSize scale) throws InterruptedException {
    // They mostly wait, so they can share the processor.
    List<Callable<List<Measurement>>> runs =
        List.of(() -> rate(scale), () -> tenantCap(scale), () -> afterADeath(scale));
    return new Report(
        ParallelTasks.run(runs).stream().flatMap(List::stream).toList(), List.of(), Map.of());
  }

  private static List<Measurement> rate(RunSize scale) throws InterruptedException {
    MemoryStore objects = new MemoryStore();
    fill(objects, QueueOptions.none().withRate(Rate.perSecond(50)), 5000, Message.of("job"));
    Set<UUID> handled = ConcurrentHashMap.newKeySet();
    LongAdder calls = new LongAdder();
    List<Okuri> nodes =
        work(
            objects,
            job -> {
              calls.increment();
              handled.add(job.id());
              Thread.sleep(50);
            });
    Thread.sleep(scale.seconds(5).toMillis());
    long before = calls.sum();
    long start = System.nanoTime();
    Thread.sleep(scale.seconds(60).toMillis());
    double rate = (calls.sum() - before) * 1e9 / (System.nanoTime() - start);
    close(nodes);
    return List.of(
        Measurement.of("Started, under a rate of 50/s", rate, Unit.A_SECOND).between(45, 50),
        Measurement.of("Handler calls in vain", (double) (calls.sum() - handled.size()), Unit.PLAIN)
            .atMost(0));
  }

  private static List<Measurement> tenantCap(RunSize scale) throws InterruptedException {
    MemoryStore objects = new MemoryStore();
    fill(
        objects,
        QueueOptions.none().withMaxInFlightPerTenant(CAP),
        scale.count(100_000),
        Message.of("job").withTenant("capped"));
    AtomicInteger running = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    Semaphore others = new Semaphore(0);
    List<Okuri> nodes =
        work(
            objects,
            job -> {
              if (job.text().equals("other")) {
                others.release();
              } else {
                most.accumulateAndGet(running.incrementAndGet(), Math::max);
                Thread.sleep(scale.seconds(1).toMillis());
                running.decrementAndGet();
              }
            });
    double longest = 0;
    try (Okuri producer = Okuri.open(new S3Like(objects), OkuriOptions.defaults())) {
      MessageQueue queue = producer.queue(NAME);
      for (int i = 0; i < scale.count(20); i++) {
        Thread.sleep(scale.seconds(1).toMillis());
        long start = System.nanoTime();
        queue.send(Message.of("other").withTenant("other"));
        await(others, 1);
        longest = Math.max(longest, (System.nanoTime() - start) / 1e6);
      }
    } finally {
      close(nodes);
    }
    return List.of(
        Measurement.of("Most jobs of a tenant at once, under a limit of 3", most.get(), Unit.PLAIN)
            .atMost(CAP),
        Measurement.of("Longest wait of another tenant", longest, Unit.MILLIS).atMost(2000));
  }

  /** A worker has a tenant's whole share when it loses the store for good, as if it were killed. */
  private static List<Measurement> afterADeath(RunSize scale) throws InterruptedException {
    MemoryStore objects = new MemoryStore();
    Duration visibility = scale == RunSize.FULL ? VISIBILITY : Duration.ofSeconds(1);
    fill(
        objects,
        QueueOptions.none().withMaxInFlightPerTenant(CAP).withVisibility(visibility),
        100,
        Message.of("job").withTenant("capped"));
    AtomicBoolean dead = new AtomicBoolean();
    ConditionalObjectStore mortal =
        new InterceptingStore(new S3Like(objects)) {
          @Override
          protected <T> T around(Verb verb, Supplier<T> request) {
            if (dead.get()) {
              throw new StoreException(StoreException.Kind.FORBIDDEN, "this node is dead");
            }
            return request.get();
          }
        };
    Semaphore held = new Semaphore(0);
    Semaphore taken = new Semaphore(0);
    CompletableFuture<Void> over = new CompletableFuture<>();
    List<Okuri> nodes = new ArrayList<>(List.of(Okuri.open(mortal, OkuriOptions.defaults())));
    try {
      Handler<Job> doomed = job -> hold(held, over);
      nodes.get(0).queue(NAME).worker(doomed).concurrency(CAP).start();
      await(held, CAP);
      nodes.addAll(work(objects, job -> hold(taken, over)));
      dead.set(true);
      long start = System.nanoTime();
      await(taken, CAP);
      return List.of(
          Measurement.of(
                  "A dead worker's share is back, with a visibility of 3 s",
                  (System.nanoTime() - start) / 1e9,
                  Unit.SECONDS)
              .atMost(6));
    } finally {
      dead.set(false);
      over.complete(null);
      close(nodes);
    }
  }

  private static void hold(Semaphore started, CompletableFuture<Void> until) {
    started.release();
    until.join();
  }

  private static void await(Semaphore jobs, int count) throws InterruptedException {
    if (!jobs.tryAcquire(count, PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
      throw new IllegalStateException("a job did not start within " + PATIENCE);
    }
  }

  private static void fill(MemoryStore objects, QueueOptions options, int count, Message message) {
    try (Okuri filler = Okuri.open(objects, OkuriOptions.defaults())) {
      BulkSender.send(filler.openOrCreate(NAME, options), count, () -> message);
    }
  }

  private static List<Okuri> work(MemoryStore objects, Handler<Job> handler) {
    List<Okuri> nodes = new ArrayList<>();
    for (int i = 0; i < NODES; i++) {
      Okuri node = Okuri.open(new S3Like(objects), OkuriOptions.defaults());
      nodes.add(node);
      node.queue(NAME).worker(handler).concurrency(4).start();
    }
    return nodes;
  }

  private static void close(List<Okuri> nodes) throws InterruptedException {
    ParallelTasks.run(nodes.stream().map(node -> Executors.callable(node::close, node)).toList());
  }
}
