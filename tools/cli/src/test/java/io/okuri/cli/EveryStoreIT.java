package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.azure.AzureContainer;
import io.okuri.fixtures.azure.AzuriteExtension;
import io.okuri.fixtures.gcs.GcsExtension;
import io.okuri.fixtures.s3.MiniflareExtension;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import io.okuri.fixtures.s3.R2Bucket;
import io.okuri.fixtures.server.TestBucket;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** One scenario on all seven stores. It also shows that the bundled SDKs share a class path. */
final class EveryStoreIT extends ProcessTestBase {
  private interface Tool {
    RunResult run(String... args) throws Exception;
  }

  /** In this process, since no other can see its memory. */
  @Test
  void mem() throws Exception {
    Map<String, String> env = Map.of("OKURI_STORE", "mem:" + UUID.randomUUID());
    scenario(InProcessCli.in(directory).withEnv(env)::run);
  }

  @Test
  void file() throws Exception {
    scenario(processes::okuri);
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void s3(MinioBucket bucket) throws Exception {
    use(bucket);
    scenario(processes::okuri);
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void minio(MinioBucket bucket) throws Exception {
    use(bucket);
    processes.env().put("OKURI_STORE", bucket.minioUrl("prod"));
    scenario(processes::okuri);
  }

  @Test
  @ExtendWith(MiniflareExtension.class)
  void r2(R2Bucket bucket) throws Exception {
    use(bucket);
    scenario(processes::okuri);
  }

  @Test
  @ExtendWith(GcsExtension.class)
  void gs(TestBucket bucket) throws Exception {
    use(bucket);
    scenario(processes::okuri);
  }

  @Test
  @ExtendWith(AzuriteExtension.class)
  void azure(AzureContainer container) throws Exception {
    use(container);
    scenario(processes::okuri);
  }

  /** The bodies are large enough together to need a segment, which is then read and deleted. */
  private void scenario(Tool okuri) throws Exception {
    List<String> bodies = List.of("résumé", "x".repeat(100_000), "last");
    Files.write(directory.resolve("jobs.txt"), bodies);

    okuri.run("create", "jobs", "--visibility", "1h").ok();
    List<String> ids = okuri.run("send", "jobs", "--lines", "jobs.txt").ok().lines();
    RunResult received = okuri.run("receive", "jobs", "--all", "--ack").ok();
    RunResult stats = okuri.run("stats", "jobs", "--json").ok();

    assertThat(received.field("id")).isEqualTo(ids);
    assertThat(received.field("body")).isEqualTo(bodies);
    assertThat(stats.field("ready")).containsExactly("0");
    assertThat(stats.field("inFlight")).containsExactly("0");
  }
}
