package io.okuri.benchmarks;

import static io.okuri.benchmarks.Unit.A_SECOND;
import static io.okuri.benchmarks.Unit.TIMES;

import io.okuri.Durations;
import io.okuri.fixtures.StandaloneServer;
import io.okuri.fixtures.s3.MinioBucket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The SQS gateway on MinIO, and then ElasticMQ with its persistence on, under the same clients. */
record GatewayBenchmark(Path root) implements Benchmark {
  private static final Duration LINGER = Duration.ofMillis(20);

  @Override
  public Report run(RunSize scale) throws Exception {
    double gateway = onMinio(scale);
    double elasticMq;
    try (ScratchDirectory scratch = ScratchDirectory.create();
        SqsServer server =
            SqsServer.elasticMq(
                root.resolve("tools/benchmarks/elasticmq/pom.xml"), scratch.path())) {
      elasticMq = SqsLoad.rate(server.endpoint(), scale);
      if (!Files.exists(scratch.path().resolve("messages.mv.db"))) {
        throw new IllegalStateException("ElasticMQ ran with its persistence off");
      }
    }
    return Report.of(
        Measurement.of(
            "The gateway on MinIO, linger " + Durations.format(LINGER), gateway, A_SECOND),
        Measurement.of("ElasticMQ, with messages stored in H2", elasticMq, A_SECOND),
        Measurement.of("The gateway to ElasticMQ", gateway / elasticMq, TIMES).atLeast(2));
  }

  private static double onMinio(RunSize scale) throws Exception {
    try (StandaloneServer<MinioBucket> minio = StandaloneServer.minio();
        ScratchDirectory scratch = ScratchDirectory.create();
        SqsServer server = SqsServer.gateway(minio.create(), LINGER, scratch.path())) {
      return SqsLoad.rate(server.endpoint(), scale);
    }
  }
}
