package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(300)
final class BenchTest {
  @TempDir Path directory;

  @Test
  void bothRunsAreReportedAndOtherQueuesAreLeftAlone() {
    InProcessCli okuri = InProcessCli.withJobs(directory);
    okuri.sendNumbers(2);

    RunResult result = okuri.run("bench", "--duration", "200ms").ok();

    assertThat(result.out())
        .containsSubsequence(
            "At 100 messages a second", "p99", "20 sent, none lost", "on R2", "Flat out", "MiB");
    assertThat(okuri.run("list").ok().lines()).containsExactly("jobs");
    assertThat(okuri.readyBodies()).containsExactly("1", "2");
  }

  @Test
  void theRateIsEachProducers() {
    String command = "bench --steady-only --duration 200ms --rate 50 --producers 3 --shards 2";

    RunResult result = InProcessCli.in(directory).run(command.split(" ")).ok();

    assertThat(result.out()).contains("At 150 messages", "30 sent").doesNotContain("Flat out");
  }

  @ParameterizedTest
  @CsvSource({
    "--rate, 0, --rate",
    "--size, 15, --size",
    "--duration, 0, --duration",
    "--duration, 1d, --duration",
    "--producers, 65, --producers",
    "--consumers, 0, --consumers",
    "--shards, 0, shards",
    "--linger, 1h, linger"
  })
  void aBadValueIsRefusedBeforeTheStoreIsTouched(String option, String value, String named) {
    InProcessCli.in(directory).run("bench", option, value).failed(2, named);

    assertThat(Files.exists(directory.resolve("store"))).isFalse();
  }
}
