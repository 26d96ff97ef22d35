package io.okuri.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.okuri.simulation.world.Simulation;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Proves that the checker can fail, on seeds that pass without the bug. */
class PlantedBugsTest {
  /** Few runs deliver a FIFO forward after its node has given it up and sent the next. */
  private static final int SEEDS = 1000;

  /** Those that early seeds catch. Hunting all takes minutes, and {@code -Dplants} asks for it. */
  private static final String QUICK =
      "ACK_WITHOUT_THE_TOKEN|UNKNOWN_READ_AS_APPLIED|FIFO_GROUP_UNLOCKED_EARLY|ACK_NOT_COUNTED";

  @ParameterizedTest
  @EnumSource
  void stillFitsTheEngine(PlantedBug plant, @TempDir Path directory) throws Exception {
    plant.compileInto(directory);

    assertThat(directory).isDirectoryRecursivelyContaining("glob:**.class");
  }

  @ParameterizedTest
  @MethodSource("hunted")
  void isCaught(PlantedBug plant, @TempDir Path directory) throws Exception {
    plant.compileInto(directory);
    try (PatchedSimulator sandbox = new PatchedSimulator(directory)) {
      for (long seed = 1; seed <= SEEDS; seed++) {
        Optional<String> violation = sandbox.run(seed).stream().filter(plant::explains).findFirst();
        if (violation.isPresent()) {
          assertThat(Simulation.run(seed, Optional.empty()).violations()).isEmpty();
          System.out.printf(
              "%s: seed %d, %s%n", plant, seed, violation.get().lines().findFirst().orElseThrow());
          return;
        }
      }
    }
    fail("no seed showed %s", plant);
  }

  static Stream<PlantedBug> hunted() {
    String names = System.getProperty("plants", QUICK);
    return Stream.of(PlantedBug.values()).filter(plant -> plant.name().matches(names));
  }

  @Test
  void aPatchThatNoLongerFitsIsAnError() {
    assertThat(PlantedBug.patch("if (a\n  < b)", "a < b", "$true")).isEqualTo("if ($true)");
    assertThatThrownBy(() -> PlantedBug.patch("if (a <= b)", "a < b", "true"))
        .hasMessageContaining("0 times");
    assertThatThrownBy(() -> PlantedBug.patch("a < b || a < b", "a < b", "true"))
        .hasMessageContaining("2 times");
  }
}
