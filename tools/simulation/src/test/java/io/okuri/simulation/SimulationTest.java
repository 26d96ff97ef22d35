package io.okuri.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.simulation.check.Violation;
import io.okuri.simulation.world.Simulation;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {
  private static final int SEEDS = 250;

  @Test
  void theSeedsKeepEveryPromiseAndReachEveryRarePath() {
    Campaign campaign = Campaign.of(1, SEEDS, System.out);
    campaign.summarise(System.out);

    assertThat(campaign.passed()).as("the report above says that all passed").isTrue();
    assertThat(campaign.operationsASeed()).isGreaterThanOrEqualTo(1000);
    assertThat(campaign.faultsASeed()).isGreaterThanOrEqualTo(50);
  }

  /**
   * The other JVM gives every object the same identity hash, and salts its own collections anew.
   */
  @Test
  void aSeedGivesTheSameTraceInAnotherJvm(@TempDir Path directory) throws Exception {
    Path there = directory.resolve("there");
    Path here = directory.resolve("here");
    Process other =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UnlockExperimentalVMOptions",
                "-XX:hashCode=2",
                "-Dfile.encoding=UTF-8",
                "-cp",
                PatchedSimulator.classPath(),
                Simulate.class.getName(),
                "1",
                "6",
                "--trace")
            .redirectOutput(there.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try (PrintStream out = new PrintStream(Files.newOutputStream(here), false, UTF_8)) {
      assertThat(Simulate.run(List.of("1", "6", "--trace"), out, out)).isZero();
    }

    assertThat(other.waitFor()).isZero();
    assertThat(Files.size(here)).isGreaterThan(100_000);
    assertThat(Files.mismatch(here, there)).isEqualTo(-1);
  }

  @Test
  void tracingChangesNothingAndSeedsDiffer() {
    long plain = Simulation.run(7, Optional.empty()).fingerprint();

    assertThat(Simulation.run(7, Optional.of(line -> {})).fingerprint()).isEqualTo(plain);
    assertThat(Simulation.run(8, Optional.empty()).fingerprint()).isNotEqualTo(plain);
  }

  @Test
  void aFailurePrintsTheCommandThatReplaysIt() {
    Violation lost = new Violation("Durable", "m1 is lost", List.of());

    assertThat(reportOf(1, List.of(lost)))
        .contains("scripts/simulate 42 1 --trace", "Durable: m1 is lost", "FAILED: seeds [42]");
  }

  @Test
  void manySeedsThatMissARarePathFail() {
    assertThat(reportOf(1, List.of())).contains("Passed");
    assertThat(reportOf(Campaign.SEEDS_FOR_COVERAGE, List.of()))
        .contains("Never reached: ring lapped", "FAILED");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "1", "1 0", "-1 5", "one 5", "1 5 --verbose", "1 99999999999999999999"})
  void badArgumentsGetTheUsage(String arguments) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(text, true, UTF_8);

    assertThat(Simulate.run(List.of(arguments.split(" ", -1)), out, out)).isEqualTo(2);
    assertThat(text.toString(UTF_8)).startsWith("usage: scripts/simulate");
  }

  private static String reportOf(int seeds, List<Violation> violations) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(text, true, UTF_8);
    Campaign campaign = new Campaign();
    for (int i = 0; i < seeds; i++) {
      campaign.add(new Simulation.Result(42 + i, violations, 0, 0, Map.of(), 0), out);
    }
    campaign.summarise(out);
    return text.toString(UTF_8);
  }
}
