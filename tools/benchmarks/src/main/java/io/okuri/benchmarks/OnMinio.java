package io.okuri.benchmarks;

import static io.okuri.benchmarks.Unit.A_SECOND;
import static io.okuri.benchmarks.Unit.TIMES;

import io.okuri.benchmarks.PostgresQueue.Style;
import io.okuri.benchmarks.load.Trial;
import io.okuri.benchmarks.load.Workload;
import io.okuri.fixtures.StandaloneServer;
import io.okuri.fixtures.postgres.PostgresDatabase;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.s3.S3Store;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/** Flat out on real MinIO, beside MinIO's own ceiling and a queue in PostgreSQL. */
final class OnMinio {
  private static final List<Integer> BATCHES = List.of(10, 100, 500, 2_000, 8_000);

  /** One style of PostgreSQL queue: its rate at each of the batch sizes, and its best in full. */
  private record Rival(String style, List<Double> rates, CpuUsage best) {
    List<String> row() {
      return Stream.concat(Stream.of(style), rates.stream().map(A_SECOND::format)).toList();
    }
  }

  private OnMinio() {}

  static Report run(RunSize scale) throws Exception {
    CpuUsage okuri;
    CpuUsage raw;
    try (StandaloneServer<MinioBucket> minio = StandaloneServer.minio()) {
      MinioBucket bucket = minio.create();
      // The JIT compiler takes this long to get through the SDK, and competes for the cores.
      flatOut(bucket, scale.seconds(40));
      okuri = CpuUsage.of("okuri on MinIO", () -> flatOut(bucket, scale.seconds(15)));
      try (ConditionalObjectStore store = client(bucket)) {
        raw =
            CpuUsage.of("MinIO alone, PUT then GET", () -> RawStore.rate(store, scale.seconds(8)));
      }
    }
    try (StandaloneServer<PostgresDatabase> postgres = StandaloneServer.postgres()) {
      PostgresDatabase database = postgres.create();
      return report(
          okuri,
          raw,
          rival("claim then ack", database, Style.CLAIM_THEN_ACK, scale),
          rival("one transaction", database, Style.ONE_TRANSACTION, scale));
    }
  }

  private static Report report(CpuUsage okuri, CpuUsage raw, Rival claiming, Rival deleting) {
    List<Measurement> figures =
        List.of(
            okuri.figure(),
            raw.figure(),
            claiming.best().figure(),
            deleting.best().figure(),
            ratio("MinIO alone", okuri, raw).atLeast(0.85),
            ratio(claiming.style(), okuri, claiming.best()).atLeast(1.2),
            ratio(deleting.style(), okuri, deleting.best()));
    Table byBatch =
        new Table(
            Stream.concat(
                    Stream.of("PostgreSQL, in batches of"),
                    BATCHES.stream().map(Unit.PLAIN::format))
                .toList(),
            List.of(claiming.row(), deleting.row()));
    return new Report(
        figures,
        List.of(byBatch, CpuUsage.table(okuri, raw, claiming.best(), deleting.best())),
        Map.of());
  }

  private static Measurement ratio(String other, CpuUsage okuri, CpuUsage theirs) {
    return Measurement.of("okuri to " + other, okuri.rate() / theirs.rate(), TIMES);
  }

  private static double flatOut(MinioBucket bucket, Duration time) throws InterruptedException {
    return Trial.run(Workload.flatOut().lasting(Duration.ZERO, time), () -> client(bucket))
        .throughput();
  }

  /** Tries each batch size briefly, which is also the warm-up, and then times the fastest. */
  private static Rival rival(String name, PostgresDatabase database, Style style, RunSize scale)
      throws Exception {
    List<Double> rates = new ArrayList<>();
    for (int batch : BATCHES) {
      rates.add(PostgresQueue.inNewTable(database, style, batch).rate(scale.seconds(2)));
    }
    int batch = BATCHES.get(rates.indexOf(Collections.max(rates)));
    String what = "PostgreSQL, %s, batches of %s".formatted(name, Unit.PLAIN.format(batch));
    PostgresQueue best = PostgresQueue.inNewTable(database, style, batch);
    return new Rival(name, rates, CpuUsage.of(what, () -> best.rate(scale.seconds(10))));
  }

  static ConditionalObjectStore client(MinioBucket bucket) {
    return S3Store.builder(StoreUrl.parse(bucket.storeUrl("bench")))
        .credentials(StaticCredentialsProvider.create(bucket.credentials()))
        .build();
  }
}
