package io.okuri.benchmarks;

import static io.okuri.benchmarks.Unit.A_SECOND;
import static io.okuri.benchmarks.Unit.TIMES;

import io.okuri.benchmarks.PostgresQueue.Style;
import io.okuri.benchmarks.load.Trial;
import io.okuri.benchmarks.load.Workload;
import io.okuri.fixtures.MinioBucket;
import io.okuri.fixtures.PostgresDatabase;
import io.okuri.fixtures.Standalone;
import io.okuri.s3.S3Store;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/** Flat out on real MinIO, beside MinIO's own ceiling and a queue in PostgreSQL. */
final class OnMinio {
  private static final List<Integer> BATCHES = List.of(100, 500, 2_000, 8_000);

  private record Best(int batch, double rate) {
    Figure figure(String style) {
      String what = "PostgreSQL, %s, batches of %s".formatted(style, Unit.PLAIN.format(batch));
      return Figure.of(what, rate, A_SECOND);
    }
  }

  private OnMinio() {}

  static Report run(Scale scale) throws IOException, SQLException, InterruptedException {
    double okuri;
    double raw;
    try (Standalone<MinioBucket> minio = Standalone.minio()) {
      MinioBucket bucket = minio.create();
      Workload workload = Workload.flatOut().lasting(scale.seconds(15), scale.seconds(15));
      okuri = Trial.run(workload, () -> client(bucket)).throughput();
      try (ConditionalObjectStore store = client(bucket)) {
        raw = RawStore.rate(store, scale.seconds(8));
      }
    }
    try (Standalone<PostgresDatabase> postgres = Standalone.postgres()) {
      PostgresDatabase database = postgres.create();
      Best claiming = best(database, Style.CLAIM_THEN_ACK, scale);
      Best deleting = best(database, Style.ONE_TRANSACTION, scale);
      return Report.of(
          Figure.of("okuri on MinIO", okuri, A_SECOND),
          Figure.of("MinIO alone, PUT then GET", raw, A_SECOND),
          claiming.figure("claim then ack"),
          deleting.figure("one transaction"),
          Figure.of("okuri to MinIO alone", okuri / raw, TIMES).atLeast(0.5),
          Figure.of("okuri to claim then ack", okuri / claiming.rate(), TIMES).atLeast(2),
          Figure.of("okuri to one transaction", okuri / deleting.rate(), TIMES).atLeast(2));
    }
  }

  /** Tries each batch size briefly, which is also the warm-up, and then times the fastest. */
  private static Best best(PostgresDatabase database, Style style, Scale scale)
      throws SQLException, InterruptedException {
    Best best = new Best(BATCHES.get(0), 0);
    for (int batch : BATCHES) {
      double rate = PostgresQueue.rate(database, style, batch, scale.seconds(2));
      if (rate > best.rate()) {
        best = new Best(batch, rate);
      }
    }
    return new Best(
        best.batch(), PostgresQueue.rate(database, style, best.batch(), scale.seconds(10)));
  }

  private static ConditionalObjectStore client(MinioBucket bucket) {
    return S3Store.builder(StoreUrl.parse(bucket.storeUrl("bench")))
        .credentials(StaticCredentialsProvider.create(bucket.credentials()))
        .build();
  }
}
