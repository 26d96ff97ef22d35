package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The commands that examine a store, on the local ones. */
@Timeout(300)
final class CertifyTest {
  @TempDir Path directory;
  private InProcessCli okuri;

  @BeforeEach
  void useAMemoryStore() {
    okuri = InProcessCli.in(directory).withEnv(Map.of("OKURI_STORE", "mem:" + UUID.randomUUID()));
  }

  @Test
  void aCertificateNamesItsServerAndWhatNoRunCanShow() throws IOException {
    RunResult result = okuri.run("certify", "--json", "report.json").ok();

    assertThat(result.out())
        .contains(
            "ok       rule 1: ", "Certified the memory of this process", "24 of 24", "power cut")
        .contains("Not checked, for want of a client that goes through the kit's proxy: rule 27");
    String report = Files.readString(directory.resolve("report.json"));
    assertThat(RunResult.field(report, "certified")).isEqualTo("true");
    assertThat(RunResult.field(report, "server")).isEqualTo("the memory of this process");
    assertThat(report).contains("\"outcome\": \"passed\"", "power cut").doesNotContain("notRun");
  }

  @Test
  void oneRuleGivesNoCertificateEvenIfItIsKept() {
    RunResult result =
        okuri.run("certify", "--rule", "2", "--json", "-").failed(1, "rule 2 was kept");

    assertThat(result.out()).startsWith("{").containsOnlyOnce("\"passed\"");
    assertThat(RunResult.field(result.out(), "certified")).isEqualTo("false");
  }

  @Test
  void aSoakLastsAsLongAsWasAskedAndDoesNotRepeatItself() throws IOException {
    RunResult result =
        okuri.run("certify", "--rule", "1", "--soak", "500ms", "--json", "report.json");

    assertThat(result.out()).containsOnlyOnce("rule 1: ");
    String report = Files.readString(directory.resolve("report.json"));
    assertThat(Long.parseLong(RunResult.field(report, "durationMillis")))
        .isGreaterThanOrEqualTo(500);
  }

  @Test
  void badArgumentsAreRefusedBeforeAnyRuleRuns() {
    assertThat(
            List.of(
                okuri.run("certify", "--rule", "99").failed(2, "no rule 99", "1 to 24"),
                okuri.run("certify", "--rule", "three").failed(2, "'three'"),
                okuri.run("certify", "--soak", "31d").failed(2, "30d"),
                okuri.run("certify", "--store", "acme://jobs").failed(2, "acme", "mem"),
                okuri.run("certify", "--json", "no/such/report.json").failed(1, "report.json")))
        .allMatch(result -> result.out().isEmpty());
  }

  @Test
  void theDoctorListsItsFindingsAndAWarningIsNoFailure() {
    assertThat(okuri.run("doctor").ok().out())
        .contains("Checked the memory", "warning  durability: ", "ok       rule 4: ");
  }

  @Test
  void aDirectoryOfAdaptersMustHoldSoundJars() throws IOException {
    okuri.run("list", "--adapters", "jars").failed(2, "jars is not a directory");

    Path jars = Files.createDirectory(directory.resolve("jars"));
    okuri.run("list", "--adapters", "jars").failed(2, "has no jar");

    Files.writeString(jars.resolve("acme.jar"), "<html>Not found</html>");
    okuri.run("list", "--adapters", "jars").failed(1, "acme.jar as a jar");
  }
}
