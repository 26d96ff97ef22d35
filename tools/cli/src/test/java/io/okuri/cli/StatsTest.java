package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every queue at a glance. */
class StatsTest {
  @TempDir Path directory;
  private InProcessCli okuri;

  @BeforeEach
  void makeQueues() {
    okuri = InProcessCli.withJobs(directory);
    okuri.sendNumbers(1200);
    okuri.run("pause", "jobs").ok();
    okuri.run("create", "old", "--format", "1").ok();
  }

  @Test
  void allHasARowForEachQueueAndFailsOnlyAfterwardsIfOneIsUnreadable() throws IOException {
    okuri.run("create", "broken").ok();
    Files.writeString(directory.resolve("store/manifests/broken/0.0"), "ruined");

    RunResult result = okuri.run("stats", "--all");

    assertThat(result.out())
        .containsPattern("(?m)^broken( +-){10} +.*manifests/broken")
        .containsPattern("(?m)^jobs +1,200 +0 +0 +0 +\\S+ +0.0 +0.0 +never +0.0 +0.00 +paused$")
        .containsPattern("(?m)^old +0 +0 +0 +0 +- +- +- +- +0.0 +0.00$");
    assertThat(result.err()).contains("broken");
  }

  @Test
  void jsonHasTheRatesAndStatusItsFindingsToo() {
    assertThat(okuri.run("stats", "--all", "--json").ok().field("queue"))
        .containsExactly("jobs", "old");

    assertThat(okuri.run("status", "jobs", "--json").ok().out())
        .hasLineCount(1)
        .contains("\"ready\":1200", "\"outPerSecond\":0.0", "\"timeToDrainMillis\":null")
        .contains("\"stalled\":true", "{\"severity\":\"stalled\",\"subject\":\"paused\"");
  }

  @Test
  void itNeedsAQueueOrAllButNotBoth() {
    okuri.run("stats").failed(2, "QUEUE or --all");
    okuri.run("stats", "jobs", "--all").failed(2, "QUEUE or --all");
    okuri.run("stats", "--all", "--watch", "0").failed(2, "100ms");
    okuri.run("stats", "missing", "--watch", "1s").failed(1, "okuri create missing");
  }
}
