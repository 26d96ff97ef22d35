package io.okuri.packaging;

import static io.okuri.packaging.DocumentsReplica.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Spring Boot example, built outside the checkout against a release. */
@ExtendWith(SharedRelease.class)
class SpringExampleTest {
  @ParameterizedTest(name = "Boot {0}")
  @ValueSource(ints = {3, 4})
  void itRunsOnBothJdks(int boot, Release release, @TempDir Path outside) throws Exception {
    Path jar = DocumentsReplica.build(release, boot, outside);
    for (int jdk : new int[] {17, 25}) {
      try (DocumentsReplica service =
          DocumentsReplica.start(
              jdk,
              jar,
              Files.createDirectory(outside.resolve("jdk-" + jdk)),
              Map.of(),
              "--spring.threads.virtual.enabled=true",
              "--logging.pattern.console=[%t] %m%n",
              "--documents.report-cron=* * * * * *")) {
        String quick = service.submit("acme", 2);
        String slow = service.submit("zeta", 3000);
        await(() -> service.get(quick + "?wait=20").contains("\"words\":4"));
        await(() -> service.get(slow).contains("RUNNING"));
        assertThat(service.call("DELETE", slow, "").statusCode()).isEqualTo(202);
        await(() -> service.get(slow + "?wait=20").contains("CANCELLED"));

        assertThat(service.call("GET", "/documents/" + UUID.randomUUID(), "").statusCode())
            .isEqualTo(404);
        assertThat(service.get("/actuator/health")).contains("\"okuri\"").doesNotContain("DOWN");
        await(() -> service.output().contains("Report for"));
        assertThat(service.output()).contains(jdk == 17 ? "[okuri-worker-" : "[okuri-virtual-");
        service.stop();
        assertThat(service.output()).contains("(v" + boot + ".").doesNotContain("Exception");
      }
    }
  }
}
