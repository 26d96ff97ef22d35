package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
final class CancelAndRetryTest {
  @TempDir Path directory;
  private InProcessCli okuri;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.in(directory);
    okuri.run("create", "jobs", "--keep", "1h").ok();
  }

  @Test
  void cancelAnswersForEachIdInTheOrderGiven() {
    String done = okuri.send("done");
    okuri.run("ack", "jobs", okuri.claim()).ok();
    String claimed = okuri.send("claimed");
    okuri.claim();
    String ready = okuri.send("ready");
    String unknown = new UUID(1, 1).toString();

    RunResult result = okuri.run("cancel", "jobs", unknown, ready, done, claimed, ready);

    assertThat(result.failed(1, "1 id was not found in jobs").lines())
        .containsExactly(
            unknown + " not found",
            ready + " cancelled",
            done + " already finished: succeeded",
            claimed + " signalled: claimed, so it may be running and may still succeed",
            ready + " cancelled");
    assertThat(okuri.job(ready, "state")).isEqualTo("cancelled");
    assertThat(okuri.job(claimed, "cancelling")).isEqualTo("true");
    assertThat(okuri.run("cancel", "jobs", "--id", ready).ok().lines())
        .containsExactly(ready + " already finished: cancelled");
  }

  @Test
  void retryMakesAWaitingJobReadyAndLeavesAClaimedOne() {
    String claimed = okuri.send("claimed");
    okuri.claim();
    String retrying = okuri.send("retrying");
    okuri.run("nack", "jobs", okuri.claim(), "--delay", "1h").ok();
    String delayed = okuri.send("delayed", "--delay", "1h");

    assertThat(okuri.run("retry", "jobs", delayed, claimed, retrying).ok().lines())
        .containsExactly(
            delayed + " ready", claimed + " in flight: left alone", retrying + " ready");
    assertThat(okuri.readyBodies()).containsExactlyInAnyOrder("delayed", "retrying");
    okuri.run("retry", "jobs", new UUID(1, 1).toString()).failed(1, "not found");
  }

  @Test
  void retryCannotCutAFifoQueuesDelayShort() {
    okuri.run("create", "orders", "--fifo", "--delay", "1h").ok();
    String id = okuri.run("send", "orders", "a", "--group", "g").ok().out().strip();

    assertThat(okuri.run("retry", "orders", id).ok().out()).startsWith(id + " still delayed");
  }

  @Test
  void aFailedJobPointsToARedriveThatWorks() {
    String id = okuri.send("a");
    okuri.run("work", "jobs", "--until-empty", "--", "sh", "-c", "exit 65");

    String line = okuri.run("retry", "jobs", id).ok().out();

    assertThat(line).startsWith(id + " moved to jobs-dlq").hasLineCount(1);
    okuri.run(line.substring(line.indexOf("redrive "), line.lastIndexOf('\'')).split(" ", -1)).ok();
    assertThat(okuri.job(id, "state")).isEqualTo("queued");
  }

  @Test
  void aMovedJobNamesTheOtherQueue() {
    String id = okuri.send("a");
    okuri.run("create", "other").ok();
    okuri.run("redrive", "jobs", "--to", "other").ok();

    assertThat(okuri.run("cancel", "jobs", id).ok().out())
        .startsWith(id + " moved to other")
        .hasLineCount(1);
    assertThat(okuri.job(id, "queue")).isEqualTo("other");
  }

  @Test
  void aFilterCancelsInEveryStateUnlessOneIsNamed() {
    okuri.send("claimed", "--tenant", "acme");
    okuri.claim();
    okuri.send("delayed", "--tenant", "acme", "--delay", "1h");
    okuri.send("ready", "--tenant", "acme");
    okuri.send("spared", "--tenant", "bolt");

    assertThat(
            okuri
                .run("cancel", "jobs", "--tenant", "acme", "--state", "ready", "--yes")
                .ok()
                .lines())
        .containsExactly("1 message cancelled");
    assertThat(okuri.run("cancel", "jobs", "--tenant", "acme", "--yes").ok().out())
        .startsWith("1 message cancelled\n1 message signalled");
    assertThat(okuri.run("cancel", "jobs", "--attr", "k=v", "--yes").ok().out())
        .startsWith("No message");
    assertThat(okuri.readyBodies()).containsExactly("spared");
    assertThat(okuri.stat("delayed")).isZero();
  }

  @Test
  void aFilterRetriesOnlyThoseThatWait() {
    okuri
        .reading("a\n".repeat(3000))
        .run("send", "jobs", "--lines", "-", "--delay", "1h", "--attr", "k=v")
        .ok();
    okuri.send("ready", "--attr", "k=v");
    okuri.send("spared", "--delay", "1h");

    assertThat(okuri.run("retry", "jobs", "--attr", "k=v").ok().lines())
        .containsExactly("3,000 messages ready");
    assertThat(okuri.stat("ready")).isEqualTo(3001);
    assertThat(okuri.stat("delayed")).isEqualTo(1);
  }

  @Test
  void anIdThatDoesNotPassTheFilterIsLeftAlone() {
    String id = okuri.send("a");

    okuri.run("cancel", "jobs", id, "--state", "delayed").failed(1, "that pass the filter");

    assertThat(okuri.readyBodies()).containsExactly("a");
  }
}
