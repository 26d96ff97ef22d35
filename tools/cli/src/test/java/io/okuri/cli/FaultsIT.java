package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.net.Loopback;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What a user sees when the store is damaged, forbidden or absent. */
final class FaultsIT extends ProcessTestBase {
  @Test
  void aDamagedSegmentIsReportedPassedOverFoundAndSetAside() throws Exception {
    InProcessCli setUp = InProcessCli.withJobs(directory);
    setUp.run("send", "jobs", "a".repeat(100_000)).ok();
    Path segment =
        storedFiles().stream()
            .filter(f -> f.toString().endsWith(".segment"))
            .findFirst()
            .orElseThrow();
    String key = segment.getFileName().toString();
    List<String> sound = setUp.run("send", "jobs", "b".repeat(100_000), "c").ok().lines();
    byte[] bytes = Files.readAllBytes(segment);
    Files.write(segment, Arrays.copyOf(bytes, bytes.length / 2));

    assertThat(
            processes.okuri("peek", "jobs", "--all").failed(1, key, "okuri check jobs").field("id"))
        .isEqualTo(sound);
    assertThat(
            processes
                .okuri("receive", "jobs", "--all", "--ack")
                .failed(1, key, "okuri check jobs")
                .field("id"))
        .isEqualTo(sound);
    assertThat(processes.okuri("check", "jobs").failed(1, "okuri repair jobs --yes").out())
        .contains(key);
    assertThat(processes.okuri("repair", "jobs", "--yes").ok().out()).contains(key, "(1 message)");

    processes.okuri("check", "jobs").ok();
    assertThat(processes.okuri("receive", "jobs", "--all").ok().out()).isEmpty();
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void wrongCredentialsAreNamedAndNotRepeated(MinioBucket bucket) throws Exception {
    use(bucket);
    processes.env().put("AWS_SECRET_ACCESS_KEY", "hunter2hunter2");

    assertThat(processes.okuri("create", "jobs").failed(1, "credentials").err())
        .doesNotContain("hunter2");
    assertThat(bucket.objects()).isEmpty();
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void aMissingBucketIsNotMistakenForAMissingQueue(MinioBucket bucket) throws Exception {
    use(
        new MinioBucket(
            "no-such-bucket", bucket.endpoint(), bucket.credentials(), bucket.client()));

    assertThat(processes.okuri("send", "jobs", "a").failed(1, "no-such-bucket").err())
        .doesNotContain("okuri create");
  }

  @Test
  void anUnreachableEndpointIsNamed() throws Exception {
    URI endpoint = Loopback.unusedEndpoint();
    processes.env().putAll(Map.of("AWS_ACCESS_KEY_ID", "key", "AWS_SECRET_ACCESS_KEY", "secret"));
    String url = "s3://jobs?region=us-east-1&pathStyle=true&endpoint=" + endpoint;

    processes.okuri("send", "jobs", "a", "--store", url).failed(1, endpoint.getAuthority());
  }

  @Test
  void aClosedPipeLosesNothing() throws Exception {
    InProcessCli setUp = InProcessCli.withJobs(directory);
    setUp.run("send", "jobs", "a".repeat(100_000), "b".repeat(100_000)).ok();
    String java = Processes.JAVA_HOME.resolve("bin/java").toString();
    String jar = Processes.TARGET.resolve("okuri-cli.jar").toString();
    String script = "set -o pipefail; \"$0\" -jar \"$1\" receive jobs --all --ack | true";

    processes.start("bash", "-c", script, java, jar).result().failed(1, "standard output");

    assertThat(setUp.stat("ready")).isEqualTo(2);
  }
}
