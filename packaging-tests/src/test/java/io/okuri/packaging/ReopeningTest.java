package io.okuri.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.azure.AzureContainer;
import io.okuri.fixtures.azure.AzuriteExtension;
import io.okuri.fixtures.gcs.GcsBucket;
import io.okuri.fixtures.gcs.GcsExtension;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Opening and closing a node, with a send and a worker, leaves no thread or file descriptor. */
@Execution(ExecutionMode.CONCURRENT)
final class ReopeningTest {
  /** Each has a new SDK client and a dozen requests. {@code -Dokuri.reopenings} asks for more. */
  private static final int TIMES_ON_A_SERVER = Integer.getInteger("okuri.reopenings", 20);

  @TempDir private Path directory;

  @Test
  void aThousandTimesOnADirectory() throws Exception {
    assertThat(leftBehind("./store", Map.of(), 1_000)).isEmpty();
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void onS3(MinioBucket bucket) throws Exception {
    assertThat(leftBehind(bucket.storeUrl("prod"), bucket.environment(), TIMES_ON_A_SERVER))
        .isEmpty();
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void onMinio(MinioBucket bucket) throws Exception {
    assertThat(leftBehind(bucket.minioUrl("prod"), bucket.environment(), TIMES_ON_A_SERVER))
        .isEmpty();
  }

  @Test
  @ExtendWith(GcsExtension.class)
  void onGcs(GcsBucket bucket) throws Exception {
    assertThat(leftBehind(bucket.storeUrl("prod"), bucket.environment(), TIMES_ON_A_SERVER))
        .isEmpty();
  }

  @Test
  @ExtendWith(AzuriteExtension.class)
  void onAzure(AzureContainer bucket) throws Exception {
    assertThat(leftBehind(bucket.storeUrl("prod"), bucket.environment(), TIMES_ON_A_SERVER))
        .isEmpty();
  }

  private List<String> leftBehind(String url, Map<String, String> environment, int times)
      throws Exception {
    return CheckedProcess.in(directory)
        .with(environment)
        .run(
            Jdks.home(17).resolve("bin/java"),
            // No garbage is collected, since that closes files and would hide a leak.
            "-XX:+UnlockExperimentalVMOptions",
            "-XX:+UseEpsilonGC",
            "-Xmx3g",
            "-Xlog:disable",
            "-XX:ActiveProcessorCount=2", // The warm-up must fill the pools that are sized by this.
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            LeakProbe.class.getName(),
            url,
            times);
  }
}
