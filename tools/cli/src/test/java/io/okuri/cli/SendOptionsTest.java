package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.cli.command.OptionValues;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends with a delay, a group or a dedup key. */
final class SendOptionsTest {
  @TempDir Path directory;
  private final String nextYear = Instant.now().plus(Duration.ofDays(400)).toString();
  private InProcessCli okuri;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.withJobs(directory);
    okuri.run("create", "orders", "--fifo", "--max-attempts", "1").ok();
  }

  @Test
  void aDelayOrATimeToComeHoldsAMessageBack() {
    okuri.run("send", "jobs", "a", "--delay", "400d").ok();
    okuri.run("send", "jobs", "b", "--at", nextYear).ok();
    okuri.run("send", "jobs", "c", "--at", "2001-01-01T00:00:00Z").ok();

    assertThat(okuri.readyBodies()).containsExactly("c");
    assertThat(okuri.stat("delayed")).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2030-01-31T09:00Z",
        "2030-01-31t09:00:00.000z",
        "2030-01-31T10:00:00+01",
        "2030-01-31T14:30:00+0530",
        "2030-01-31 04:00:00,0-05:00"
      })
  void aTimeMayBeSpeltInTheUsualWays(String time) {
    assertThat(OptionValues.time(time)).isEqualTo(Instant.parse("2030-01-31T09:00:00Z"));
  }

  @Test
  void aLinesOwnDelayWinsOverTheOption() {
    String lines =
        """
        {"body":"a"}
        {"body":"b","delay":0}
        {"body":"c","delay":"0s"}
        {"body":"d","delay":3600.5}
        {"body":"e","delay":"1h"}
        """;

    okuri.reading(lines).run("send", "jobs", "--jsonl", "-", "--at", nextYear).ok();

    assertThat(okuri.readyBodies()).containsExactlyInAnyOrder("b", "c");
  }

  @Test
  void aLinesOwnGroupWinsOverTheOption() {
    String lines = "{\"body\":\"a\"}\n{\"body\":\"b\",\"group\":17}";

    okuri.reading(lines).run("send", "orders", "--jsonl", "-", "--group", "g").ok();

    assertThat(okuri.run("receive", "orders", "--all").ok().field("group"))
        .containsExactly("g", "17");
  }

  @Test
  void aRepeatGetsTheFirstIdAndIsCounted() {
    String first = okuri.run("send", "jobs", "a", "--dedup", "k").ok().lines().get(0);
    String lines = "{\"body\":\"b\",\"dedupKey\":\"k\"}\n{\"body\":\"c\",\"dedupKey\":\"other\"}";

    RunResult result = okuri.reading(lines).run("send", "jobs", "--jsonl", "-");

    assertThat(result.exit()).isZero();
    assertThat(result.lines()).hasSize(2).startsWith(first);
    assertThat(result.err()).contains("1 repeat among 2 messages");
    assertThat(okuri.readyBodies()).containsExactly("a", "c");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          send orders a                      | Pass --group
          send orders --lines -              | Pass --group
          send orders a --group g --delay 1  | cannot have a delay of its own
          send jobs a --group g              | created with --fifo
          send jobs --jsonl - --group g      | created with --fifo
          """)
  void optionsThatDoNotSuitTheQueueAreWrongUsage(String arguments, String problem) {
    okuri.run(arguments.split(" ", -1)).failed(2, problem);
  }

  @Test
  void aLineThatDoesNotSuitTheQueueIsNamed() {
    okuri
        .reading("{\"body\":\"a\",\"group\":\"g\"}\n{\"body\":\"b\"}")
        .run("send", "orders", "--jsonl", "-")
        .failed(1, "line 2", "needs a group", "--from-line 2");
  }

  @Test
  void aPeekedDeadLetterKeepsItsGroupOnlyWhereThereAreGroups() {
    okuri.run("send", "orders", "a", "--group", "g").ok();
    okuri.run("nack", "orders", okuri.run("receive", "orders").field("receipt").get(0)).ok();
    InProcessCli piped = okuri.reading(okuri.run("peek", "orders-dlq").ok().out());
    InProcessCli pipedAgain = okuri.reading(okuri.run("peek", "orders-dlq").ok().out());

    piped.run("send", "orders", "--jsonl", "-").ok();
    RunResult toStandard = pipedAgain.run("send", "jobs", "--jsonl", "-");

    assertThat(okuri.run("peek", "orders").ok().field("group")).containsExactly("g");
    assertThat(toStandard.exit()).isZero();
    assertThat(toStandard.err()).contains("groups were left off");
    assertThat(okuri.readyBodies()).containsExactly("a");
  }
}
