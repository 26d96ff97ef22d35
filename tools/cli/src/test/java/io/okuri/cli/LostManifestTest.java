package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An operator deletes or truncates a manifest's file, with 30,000 lines in the queue. */
class LostManifestTest {
  private InProcessCli okuri;
  private Path manifest;
  private List<String> sent;

  @BeforeEach
  void send(@TempDir Path directory) throws IOException {
    okuri = InProcessCli.withJobs(directory);
    sent = okuri.sendNumbers(30_000);
    try (Stream<Path> files = Files.walk(directory)) {
      manifest = files.filter(file -> file.endsWith("manifests/jobs/0.0")).findAny().orElseThrow();
    }
  }

  @Test
  void nothingIsCreatedOrSweptOverTheMessagesAndARestoreBringsThemAllBack() throws IOException {
    byte[] backup = Files.readAllBytes(manifest);
    Files.delete(manifest);

    for (String command : List.of("create", "gc", "check", "stats", "receive")) {
      assertThat(
              okuri
                  .run(command, "jobs")
                  .failed(1, "manifests/jobs/0.0", "Restore", "okuri repair jobs --yes")
                  .err())
          .doesNotContain("okuri create");
    }
    Files.write(manifest, backup);

    assertThat(okuri.readyBodies()).isEqualTo(sent);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void repairSalvagesThemAndSaysWhatItGaveUp(boolean truncated) throws IOException {
    if (truncated) {
      Files.write(manifest, new byte[0]);
    } else {
      Files.delete(manifest);
    }
    okuri.run("stats", "jobs").failed(1, "okuri repair jobs --yes");

    assertThat(okuri.run("repair", "jobs", "--yes", "--max-attempts", "3").ok().out())
        .contains("recovered 30000", "may come twice", "order", "maxAttempts=3", "Restart");

    assertThat(okuri.readyBodies().stream().sorted()).isEqualTo(sent.stream().sorted().toList());
    assertThat(okuri.run("check", "jobs").ok().out()).contains("no damage");
  }

  @Test
  void deleteDiscardsThem() throws IOException {
    Files.delete(manifest);

    okuri.run("delete", "jobs", "--yes").ok();

    okuri.run("create", "jobs").ok();
    assertThat(okuri.readyBodies()).isEmpty();
  }
}
