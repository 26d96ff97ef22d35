package io.okuri.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A release's archive and its jars each run a fleet with a coordinator, outside the checkout. */
@ExtendWith({SharedRelease.class, MinioExtension.class})
final class ReleasedFleetTest {
  @TempDir private Path directory;

  @Test
  void theArchive(Release release, MinioBucket bucket) throws Exception {
    CheckedProcess.in(directory).run("tar", "-xzf", release.file("okuri-distribution", ".tar.gz"));
    Path okuri = directory.resolve("okuri-" + Release.VERSION).resolve("bin/okuri");
    CheckedProcess shell =
        CheckedProcess.in(directory)
            .with(bucket.environment())
            .with(Map.of("OKURI_STORE", bucket.storeUrl("prod")));
    shell.run(okuri, "create", "jobs");
    ProcessBuilder command =
        new ProcessBuilder(okuri.toString(), "coordinate", "--peers", "127.0.0.1:0")
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    command.environment().putAll(shell.environment());
    Process coordinator = command.start();
    try {
      String address = coordinator.inputReader(UTF_8).readLine();
      // A node whose first connection is slow writes directly, so a busy machine may need another.
      String status = "";
      for (int tries = 0;
          tries < 10 && !status.matches("(?s).*last two minutes: [1-9].*");
          tries++) {
        shell.run(okuri, "send", "jobs", "x", "--peers", "connect");
        shell.run(okuri, "work", "jobs", "--until-empty", "--peers", "connect", "--", "true");
        status = String.join(" ", shell.run(okuri, "status", "jobs", "--json"));
      }

      assertThat(status).contains(address, "0 ready").containsPattern("last two minutes: [1-9]");
    } finally {
      coordinator.destroyForcibly().waitFor();
    }
  }

  @Test
  void aProjectThatDependsOnTheJars(Release release, MinioBucket bucket) throws Exception {
    List<String> own =
        List.of(
            "io.okuri:okuri-engine:" + Release.VERSION, "io.okuri:okuri-peers:" + Release.VERSION);
    String jars =
        GuestProject.classPaths(List.of(new GuestProject("s3", List.of(), own)), release, directory)
            .get(0);

    List<String> output =
        CheckedProcess.in(directory)
            .with(bucket.environment())
            .run(
                Jdks.home(17).resolve("bin/java"),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                Path.of("target/test-classes").toAbsolutePath() + File.pathSeparator + jars,
                FleetProbe.class.getName(),
                bucket.storeUrl("prod"));

    assertThat(output).containsExactly("nodes that never forwarded: 0");
  }
}
