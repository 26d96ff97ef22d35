package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tenants, priorities, limits and several queues, from the command line. */
@Timeout(60)
final class SharingTest {
  @TempDir Path directory;
  private InProcessCli okuri;

  @BeforeEach
  void createQueue() {
    okuri = InProcessCli.withJobs(directory);
  }

  @Test
  void aLinesOwnTenantAndPriorityWinAndComeBackOut() {
    okuri
        .reading(
            "{\"body\":\"a\"}\n{\"body\":\"b\",\"tenant\":7,\"priority\":3.0}\n{\"body\":\"c\",\"priority\":\"1\"}")
        .run("send", "jobs", "--jsonl", "-", "--tenant", "acme", "--priority", "5")
        .ok();

    assertThat(okuri.run("stats", "jobs", "--json").ok().out())
        .contains(
            "\"readyByPriority\":{\"1\":1,\"3\":1,\"5\":1}",
            "{\"tenant\":\"acme\",\"ready\":2,\"inFlight\":0}");
    assertThat(okuri.run("stats", "jobs").ok().out())
        .contains("priority 5          1 ready", "2 ready, 0 in flight: acme");
    RunResult first = okuri.run("receive", "jobs").ok();
    assertThat(first.out()).contains("\"body\":\"c\"", "\"tenant\":\"acme\",\"priority\":1");
    assertThat(okuri.run("receive", "jobs").ok().out())
        .contains("\"tenant\":\"7\"")
        .doesNotContain("priority");
  }

  @Test
  void aQueueThatCannotUseThemRefusesThemUnlessPeekPrintedThem() {
    okuri.run("send", "jobs", "a", "--tenant", "acme", "--priority", "1").ok();
    okuri.run("create", "old", "--format", "1").ok();
    okuri.run("create", "orders", "--fifo").ok();
    InProcessCli copying = okuri.reading(okuri.run("peek", "jobs").ok().out());

    okuri.run("send", "old", "a", "--tenant", "acme").failed(2, "format 2", "okuri upgrade");
    okuri
        .run("send", "orders", "a", "--group", "g", "--priority", "1")
        .failed(2, "FIFO", "priority");
    okuri
        .reading("{\"body\":\"a\",\"priority\":9}")
        .run("send", "jobs", "--jsonl", "-")
        .failed(1, "line 1", "from 1 to 5");
    assertThat(copying.run("send", "old", "--jsonl", "-").err())
        .contains("tenants were left off", "priorities were left off");
    assertThat(okuri.run("peek", "old").ok().field("body")).containsExactly("a");
  }

  @Test
  void limitsAreSetAndLiftedOnALiveQueue() {
    okuri.sendNumbers(5);

    assertThat(
            okuri
                .run(
                    "configure",
                    "jobs",
                    "--max-in-flight",
                    "2",
                    "--max-in-flight-per-tenant",
                    "1",
                    "--rate",
                    "60/m")
                .ok()
                .out())
        .contains("max in flight 2, max in flight per tenant 1, rate 60/m");
    assertThat(okuri.run("receive", "jobs", "--max", "5").ok().lines()).hasSize(2);
    assertThat(okuri.run("status", "jobs").ok().out())
        .contains("the limit of 2 in flight holds back 3 messages");
    okuri.run("configure", "jobs", "--max-in-flight", "unlimited", "--rate", "unlimited").ok();
    okuri.run("pause", "jobs", "--for", "1h").ok();
    assertThat(okuri.run("receive", "jobs").ok().lines()).isEmpty();
    okuri.run("resume", "jobs").ok();
    assertThat(okuri.run("receive", "jobs", "--max", "5").ok().lines()).hasSize(3);
    okuri.run("create", "wide", "--shards", "2", "--rate", "5/s").failed(2, "one shard");
  }

  @Test
  void oneWorkerEmptiesSeveralQueuesAndExit75HoldsOneBack() throws IOException {
    okuri.run("create", "urgent").ok();
    okuri.run("send", "urgent", "a", "--tenant", "$(t)", "--priority", "2").ok();
    okuri.run("send", "jobs", "b").ok();
    String script =
        """
        echo "$OKURI_QUEUE,$OKURI_TENANT,$OKURI_PRIORITY,$OKURI_ATTEMPT" >> seen
        [ -e "$OKURI_QUEUE" ] || { touch "$OKURI_QUEUE"; exit 75; }
        """;

    RunResult result =
        okuri.run(
            "work",
            "urgent:3,jobs",
            "--until-empty",
            "--hold-back",
            "200ms",
            "--",
            "sh",
            "-c",
            script);

    assertThat(result.err()).contains("urgent is held back for 200ms");
    assertThat(Files.readAllLines(directory.resolve("seen")))
        .containsExactlyInAnyOrder("urgent,$(t),2,1", "urgent,$(t),2,1", "jobs,,3,1", "jobs,,3,1");
    okuri.run("work", "urgent,missing", "--", "true").failed(1, "okuri create missing");
  }
}
