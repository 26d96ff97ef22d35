package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.cli.Processes.Running;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.FaultProxy;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import io.okuri.fixtures.s3.OldMinioExtension;
import java.nio.file.Files;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The packaged tool against real servers, sound and unsound. */
final class CertifyIT extends ProcessTestBase {
  private static final String RULE_1 = "rule 1: a create of an existing key";

  @Test
  @ExtendWith(MinioExtension.class)
  void minioIsCertifiedWithItsCaveatsAndNoJUnit(MinioBucket bucket) throws Exception {
    use(bucket);
    processes.okuri("doctor").ok();

    assertThat(processes.okuri("certify").ok().out())
        .contains("ok       rule 27: ", "Certified ", bucket.endpoint().getAuthority());
    assertThat(bucket.objects()).isEmpty();
    assertThat(Processes.TARGET.resolve("lib")).isDirectoryNotContaining("glob:**/junit*");
  }

  @Test
  @ExtendWith(OldMinioExtension.class)
  void aMinioThatIgnoresCreateConditionsIsRefusedByName(MinioBucket bucket) throws Exception {
    use(bucket);

    assertThat(processes.okuri("doctor").failed(1, "rule 1").out()).contains("FAILED   " + RULE_1);
    processes.okuri("create", "jobs").failed(1, "rule 1");
    RunResult result =
        processes.okuri("certify", "--json", "report.json").failed(1, RULE_1, "--rule 1");

    assertThat(result.out()).contains("FAILED   " + RULE_1, "client 2: create ", "No certificate");
    String report = Files.readString(directory.resolve("report.json"));
    assertThat(RunResult.field(report, "certified")).isEqualTo("false");
    assertThat(report).contains("\"outcome\": \"failed\"", "\"requests\": [");
    assertThat(bucket.objects()).isEmpty();
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void aServerThatTakesNoQuotesIsToldItsOptionAndThenRunsAQueueThroughWeakETags(MinioBucket bucket)
      throws Exception {
    try (FaultProxy ceph = FaultProxy.to(bucket.endpoint())) {
      ceph.onEvery(
          request -> request.headers().getOrDefault("if-match", "").contains("\""),
          new Fault.Answer(412, ""));
      ceph.onEvery(request -> request.method().equals("GET"), new Fault.WeakenETag());
      use(bucket.behind(ceph));

      assertThat(processes.okuri("create", "jobs").err())
          .contains("rule 6", "etagQuotes=false")
          .doesNotContain("is up");

      processes.env().compute("OKURI_STORE", (name, url) -> url + "&etagQuotes=false");
      processes.okuri("create", "jobs").ok();
      processes.okuri("send", "jobs", "tea").ok();
      assertThat(processes.okuri("receive", "jobs").ok().out()).contains("tea");
    }
  }

  /** The soak ends at the first lost race, so luck decides only how soon the test ends. */
  @Test
  void s3MockPassesOneRequestAtATimeAndLosesARace() throws Exception {
    processes.env().putAll(Map.of("AWS_ACCESS_KEY_ID", "key", "AWS_SECRET_ACCESS_KEY", "secret"));
    processes.env().put("OKURI_STORE", S3Mock.start(processes, directory));

    processes.okuri("certify", "--rule", "1").failed(1, "rule 1 was kept");
    RunResult raced = processes.okuri("certify", "--rule", "3", "--soak", "4m");

    assertThat(raced.exit()).isEqualTo(1);
    assertThat(raced.err()).contains("breaks rule 3: one winner among racing creates");
    assertThat(raced.out()).contains("FAILED   rule 3", "applied at version");
  }

  @Test
  void aSoakThatIsToldToEndCleansUpAndReports() throws Exception {
    Running soak = processes.startOkuri("certify", "--soak", "1h", "--json", "report.json");
    while (soak.wholeLines().size() < 2) {
      assertThat(soak.process().waitFor(10, TimeUnit.MILLISECONDS)).isFalse();
    }

    soak.process().destroy();

    assertThat(soak.result().out()).contains("the run was interrupted", "No certificate");
    assertThat(directory.resolve("report.json")).content().contains("\"certified\": false");
    assertThat(storedFiles()).noneMatch(file -> file.toString().contains("certify-"));
  }
}
