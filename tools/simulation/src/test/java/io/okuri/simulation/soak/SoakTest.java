package io.okuri.simulation.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The short soak, in a JVM like that of {@code scripts/soak}. */
class SoakTest {
  @TempDir Path directory;

  @Test
  void oneRoundPasses() throws Exception {
    assertThat(soak("40s", 0)).contains("outage", "The soak passed.");
  }

  @Test
  void aBadDurationRunsNothing() throws Exception {
    assertThat(soak("soon", 2)).startsWith("usage: scripts/soak");
  }

  private String soak(String duration, int expectedStatus) throws Exception {
    Path log = directory.resolve("log");
    Process soak =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@soak.options",
                "-cp",
                System.getProperty("java.class.path"),
                Soak.class.getName(),
                directory.resolve("store").toString(),
                duration)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    boolean ended;
    try {
      ended = soak.waitFor(10, TimeUnit.MINUTES);
    } finally {
      soak.destroyForcibly().waitFor();
    }
    String output = Files.readString(log);
    assertThat(ended).as("it ended, after printing:%n%s", output).isTrue();
    assertThat(soak.exitValue())
        .as("its status, after printing:%n%s", output)
        .isEqualTo(expectedStatus);
    return output;
  }
}
