package io.okuri.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.postgres.PostgresExtension;
import io.okuri.fixtures.s3.MinioExtension;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each benchmark runs, loses nothing and has a place on the page. Its speed is not judged here. */
@Execution(ExecutionMode.CONCURRENT)
class SuiteTest {
  private static final Path ROOT = Path.of("../..");

  @TempDir Path docs;

  static Stream<String> withoutServers() {
    return Suite.all(ROOT).keySet().stream()
        .filter(name -> !List.of("minio", "gateway", "slow-link", "failover").contains(name));
  }

  @ParameterizedTest
  @MethodSource("withoutServers")
  void runsAtATinySize(String name) throws Exception {
    Report report = Suite.all(ROOT).get(name).run(RunSize.TINY);
    Path page = Files.copy(ROOT.resolve("docs/performance.md"), docs.resolve("page.md"));
    new Page(page).publish(name, report);

    assertThat(report.figures()).anyMatch(figure -> figure.target().isPresent());
    assertThat(Files.readString(page)).contains(report.forThePage());
    for (String chart : report.files().keySet()) {
      DocumentBuilderFactory xml = DocumentBuilderFactory.newInstance();
      assertThat(
              xml.newDocumentBuilder()
                  .parse(docs.resolve(chart).toFile())
                  .getElementsByTagName("polyline")
                  .getLength())
          .isPositive();
    }
  }

  /** The extensions are here to skip this, with a notice, if a server is not installed. */
  @Test
  @ExtendWith({MinioExtension.class, PostgresExtension.class})
  void theComparisonOfServersRunsAtATinySize() throws Exception {
    runsAtATinySize("minio");
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void theComparisonWithElasticMqRunsAtATinySize() throws Exception {
    runsAtATinySize("gateway");
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void theSlowLinkRunsAtATinySize() throws Exception {
    runsAtATinySize("slow-link");
  }

  @Test
  @ExtendWith(MinioExtension.class)
  @EnabledIfSystemProperty(named = "coordinators", matches = "true")
  void theFailoverRunsAtATinySize() throws Exception {
    runsAtATinySize("failover");
  }

  @Test
  void anUnknownNameRunsNothingAndListsTheKnownOnes() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();

    assertThat(Main.run(List.of("idle", "speed"), docs, new PrintStream(out, true, UTF_8)))
        .isEqualTo(2);
    assertThat(out.toString(UTF_8)).contains("backlog-ready").doesNotContain("##");
  }
}
