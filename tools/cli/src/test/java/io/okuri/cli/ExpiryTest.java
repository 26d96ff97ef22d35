package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
final class ExpiryTest {
  @TempDir Path directory;
  private InProcessCli okuri;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.in(directory);
    okuri.run("create", "jobs", "--keep", "1h").ok();
  }

  @Test
  void theSettingsAreShownChangedAndUndone() {
    assertThat(
            okuri
                .run("create", "mail", "--keep", "2h", "--expire-after", "90", "--drop-expired")
                .ok()
                .out())
        .contains("keep 2h, expire after 90s, drop expired");
    assertThat(okuri.run("configure", "mail").ok().out())
        .contains("keep 2h, expire after 90s, drop expired");
    okuri.run("create", "mail", "--keep", "3h").failed(1, "keep 2h, not 3h");

    assertThat(
            okuri
                .run(
                    "configure",
                    "mail",
                    "--keep",
                    "none",
                    "--expire-after",
                    "never",
                    "--no-drop-expired")
                .ok()
                .out())
        .doesNotContain("keep", "expire");
  }

  @Test
  void aLinesOwnExpiryWinsOverTheOption() {
    okuri
        .reading(
            """
            {"body":"text","expireAfter":"2h"}
            {"body":"number","expireAfter":90.5}
            {"body":"empty","expireAfter":""}
            {"body":"null","expireAfter":null}
            """)
        .run("send", "jobs", "--jsonl", "-", "--expire-after", "1h")
        .ok();

    assertThat(okuri.run("peek", "jobs", "--all").ok().lines())
        .map(
            line ->
                Duration.between(
                        Instant.parse(RunResult.field(line, "sentAt")),
                        Instant.parse(RunResult.field(line, "expiresAt")))
                    .toString())
        .containsExactlyInAnyOrder("PT2H", "PT1M30.5S", "PT1H", "PT1H");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"body":"a","expireAfter":"soon"}             | "expireAfter" must be a number of seconds
          {"body":"a","expireAfter":-1}                 | "expireAfter" must not be negative
          {"body":"a","expireAfter":0}                  | the time until expiry must be
          {"body":"a","expiresAt":"2030-01-31T09:00Z"}  | use "expireAfter"
          {"body":"a","dueAt":"tomorrow"}               | "dueAt" has a bad time
          """)
  void aBadTimeStopsTheSend(String line, String problem) {
    okuri.reading(line).run("send", "jobs", "--jsonl", "-").failed(1, "line 1", problem);

    assertThat(okuri.stat("sent")).isZero();
  }

  @Test
  void aQueueOfFormat1RefusesAnExpiry() {
    okuri.run("create", "old", "--format", "1").ok();

    okuri.run("send", "old", "a", "--expire-after", "1h").failed(2, "an expiry needs format 2");
    okuri.run("configure", "old", "--expire-after", "1h").failed(1, "okuri upgrade old");
  }

  @Test
  void anExpiredJobIsADeadLetterUnlessTheQueueDropsIt() {
    assertThat(okuri.outcome(okuri.send("kept", "--expire-after", "1ms"))).isEqualTo("expired");
    okuri.run("work", "jobs", "--until-empty", "--", "false").ok();
    okuri.run("configure", "jobs", "--drop-expired").ok();
    assertThat(okuri.outcome(okuri.send("dropped", "--expire-after", "1ms"))).isEqualTo("expired");
    okuri.run("work", "jobs", "--until-empty", "--", "false").ok();

    assertThat(okuri.run("peek", "jobs-dlq", "--all").ok().field("body")).containsExactly("kept");
  }
}
