package io.okuri.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each benchmark runs and loses nothing. How fast it runs is not judged here. */
class SuiteTest {
  private static final Path ROOT = Path.of("../..");

  static Stream<String> names() {
    return Suite.all(ROOT).keySet().stream();
  }

  @ParameterizedTest
  @MethodSource("names")
  void runsAtATinySize(String name) throws Exception {
    Report report = Suite.all(ROOT).get(name).run(Scale.TINY);

    assertThat(report.figures()).anyMatch(figure -> figure.target().isPresent());
  }
}
