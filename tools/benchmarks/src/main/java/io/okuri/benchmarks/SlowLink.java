package io.okuri.benchmarks;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.Worker;
import io.okuri.benchmarks.load.Ledger;
import io.okuri.fixtures.StandaloneServer;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.spi.ConditionalObjectStore;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Sends 60 MB to real MinIO through a link of 1 MB/s, and then receives them through it. */
final class SlowLink {
  private static final String NAME = "jobs";
  private static final int LINK_BYTES_A_SECOND = 1_000_000;

  /** Large enough that a full send buffer takes longer than the timeout to cross the link. */
  private static final int BODY_BYTES = 100_000;

  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private SlowLink() {}

  static Report run(RunSize scale) throws IOException, InterruptedException {
    int count = scale.count(600);
    Ledger ledger = new Ledger(BODY_BYTES);
    try (StandaloneServer<MinioBucket> minio = StandaloneServer.minio()) {
      MinioBucket direct = minio.create();
      try (ThrottledProxy link =
              new ThrottledProxy(direct.endpoint().getPort(), LINK_BYTES_A_SECOND);
          ConditionalObjectStore store =
              OnMinio.client(
                  new MinioBucket(
                      direct.name(), link.endpoint(), direct.credentials(), direct.client()))) {
        double sending = send(store, ledger, count);
        double receiving = receive(store, ledger);
        double ideal = (double) count * BODY_BYTES / LINK_BYTES_A_SECOND;
        return Report.of(
            Measurement.of("Sent in", sending, Unit.SECONDS),
            Measurement.of("Share of the uplink", 100 * ideal / sending, Unit.PERCENT).atLeast(50),
            Measurement.of("Handled and acked in", receiving, Unit.SECONDS),
            Measurement.of("Share of the downlink", 100 * ideal / receiving, Unit.PERCENT)
                .atLeast(50));
      }
    }
  }

  private static double send(ConditionalObjectStore store, Ledger ledger, int count) {
    try (Okuri okuri = Okuri.open(store, OkuriOptions.defaults())) {
      MessageQueue queue = okuri.openOrCreate(NAME);
      long start = System.nanoTime();
      Stream.generate(() -> queue.sendAsync(Message.of(ledger.issue(0))))
          .limit(count)
          .toList()
          .forEach(CompletableFuture::join);
      return (System.nanoTime() - start) / 1e9;
    }
  }

  /** On a new node, which has none of the bytes in its cache. */
  private static double receive(ConditionalObjectStore store, Ledger ledger)
      throws InterruptedException {
    try (Okuri okuri = Okuri.open(store, OkuriOptions.defaults())) {
      MessageQueue queue = okuri.queue(NAME);
      long start = System.nanoTime();
      Worker worker = queue.worker(job -> ledger.arrive(job.body())).start();
      ledger.awaitAll(PATIENCE);
      worker.close();
      double seconds = (System.nanoTime() - start) / 1e9;
      if (!queue.stats().isEmpty()) {
        throw new IllegalStateException("messages were handled but not acked");
      }
      return seconds;
    }
  }
}
