package io.okuri.engine;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the direction of the engine's dependencies, and keeps the world out of its logic. */
class LayeringTest {
  private static final Path SOURCE = Path.of("src/main/java/io/okuri/engine");

  /** Each may use only those after it. The first is the engine's own package. */
  private static final List<String> LAYERS =
      List.of(
          "",
          "runtime",
          "worker",
          "salvage",
          "queue",
          "status",
          "fleet",
          "move",
          "job",
          "doctor",
          "shard",
          "send",
          "receive",
          "browse",
          "maintenance",
          "commit",
          "context",
          "storage",
          "port",
          "transport",
          "wire",
          "transition",
          "read",
          "format",
          "manifest",
          "jobstate",
          "hold",
          "lane",
          "value");

  private static final Pattern USE =
      Pattern.compile("import (?:static )?io\\.okuri\\.engine\\.(?:([a-z]+)\\.)?[A-Z]");

  private static final Pattern WORLDLY =
      Pattern.compile(
          String.join(
              "|",
              "\\bThread\\b|ThreadLocal|\\bsynchronized\\b|Executor|ForkJoin|[pP]arallel(Stream)?\\(",
              "\\.join\\(\\)|::join\\b|[a-z]Async\\(|[oO]rTimeout\\(|OnTimeout\\(|concurrent\\.(locks|atomic)",
              "System\\.(nanoTime|currentTimeMillis)|(Instant|Date|Time)\\.now\\(|(Clock|InstantSource)\\.system",
              "randomUUID|new \\w*Random\\(|SecureRandom|Math\\.random|RandomGenerator\\.(of|getDefault)|shuffle\\(\\w+\\)|identityHashCode",
              "java\\.nio\\.file|java\\.net\\.(?!InetSocketAddress)|new InetSocketAddress"));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "read.join()",
        "map(CompletableFuture::join)",
        "step.thenRunAsync(task)",
        "Math.random()",
        "ThreadLocalRandom.current()",
        "RandomGenerator.getDefault()",
        "Collections.shuffle(lanes)",
        "LocalDateTime.now()"
      })
  void blockingAndAmbientRandomnessWouldBeCaught(String code) {
    assertThat(code).containsPattern(WORLDLY);
  }

  @Test
  void eachPackageUsesOnlyThoseBelowIt() throws IOException {
    for (Path file : sources()) {
      int layer = LAYERS.indexOf(packageOf(file));
      assertThat(layer).as("the layer of %s", file).isNotNegative();
      assertThat(USE.matcher(Files.readString(file)).results())
          .map(use -> requireNonNullElse(use.group(1), ""))
          .as("what %s uses", file)
          .allMatch(used -> LAYERS.indexOf(used) >= layer);
    }
  }

  @Test
  void onlyTheTopTwoLayersTouchThreadsClocksOrRandomness() throws IOException {
    for (Path file : sources()) {
      if (LAYERS.indexOf(packageOf(file)) > 1) {
        // It names the thread that it runs on, to find who is to hear of a bug, and starts none.
        String allowed = file.endsWith("UncaughtErrors.java") ? "Thread.currentThread()" : "";
        assertThat(Files.readString(file).replace(allowed, ""))
            .as("%s", file)
            .doesNotContainPattern(WORLDLY);
      }
    }
  }

  private static List<Path> sources() throws IOException {
    try (Stream<Path> files = Files.walk(SOURCE)) {
      List<Path> sources = files.filter(Files::isRegularFile).toList();
      assertThat(sources).isNotEmpty();
      return sources;
    }
  }

  private static String packageOf(Path file) {
    return SOURCE.relativize(file.getParent()).toString();
  }
}
