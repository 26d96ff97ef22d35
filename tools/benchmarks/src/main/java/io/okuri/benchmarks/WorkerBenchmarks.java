package io.okuri.benchmarks;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.Worker;
import io.okuri.benchmarks.load.Ledger;
import io.okuri.benchmarks.load.MeteredStore;
import io.okuri.benchmarks.load.Requests;
import io.okuri.benchmarks.load.Workload;
import io.okuri.local.MemoryStore;
import java.time.Duration;

/** The benchmarks of one worker with no producer beside it, on the {@link S3Like} store. */
final class WorkerBenchmarks {
  private static final String NAME = "jobs";
  private static final int IDLE_SHARDS = 4;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private WorkerBenchmarks() {}

  /** Times a new worker from its start to its last ack, so its prefetch has to grow from none. */
  static Report prefetch(RunSize scale) throws InterruptedException {
    int count = scale.count(50_000);
    MemoryStore objects = new MemoryStore();
    Ledger ledger = new Ledger(Workload.BODY_BYTES);
    try (Okuri filler = Okuri.open(objects, OkuriOptions.defaults())) {
      BulkSender.send(filler.openOrCreate(NAME), count, () -> Message.of(ledger.issue(0)));
    }
    try (Okuri okuri = Okuri.open(new S3Like(objects), OkuriOptions.defaults())) {
      MessageQueue queue = okuri.queue(NAME);
      long start = System.nanoTime();
      Worker worker = queue.worker(job -> ledger.arrive(job.body())).concurrency(16).start();
      ledger.awaitAll(PATIENCE);
      worker.close();
      double rate = count * 1e9 / (System.nanoTime() - start);
      if (!queue.stats().isEmpty()) {
        throw new IllegalStateException("messages were handled but not acked");
      }
      return Report.of(Measurement.of("Handled and acked", rate, Unit.A_SECOND).atLeast(2_000));
    }
  }

  /** Watches a worker once its polls have slowed, and then proves that it was still listening. */
  static Report idle(RunSize scale) throws InterruptedException {
    MeteredStore store = new MeteredStore(new S3Like(new MemoryStore()));
    Ledger ledger = new Ledger(Workload.BODY_BYTES);
    Duration watched = scale.seconds(15);
    try (Okuri okuri = Okuri.open(store, OkuriOptions.defaults())) {
      MessageQueue queue = okuri.openOrCreate(NAME, QueueOptions.none().withShards(IDLE_SHARDS));
      queue.worker(job -> ledger.arrive(job.body())).start();
      Thread.sleep(scale.seconds(10).toMillis());
      Requests before = store.requests();
      Thread.sleep(watched.toMillis());
      Requests made = store.requests().since(before);
      queue.send(Message.of(ledger.issue(0)));
      ledger.awaitAll(PATIENCE);
      double gets = made.gets() * 1e3 / watched.toMillis() / IDLE_SHARDS;
      return Report.of(
          Measurement.of("PUTs and LISTs", (double) (made.puts() + made.lists()), Unit.PLAIN)
              .atMost(0),
          Measurement.of("GETs of each shard", gets, Unit.A_SECOND).atMost(1));
    }
  }
}
