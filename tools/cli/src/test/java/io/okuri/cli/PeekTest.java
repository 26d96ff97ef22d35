package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.Okuri;
import io.okuri.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
final class PeekTest {
  @TempDir Path directory;
  private InProcessCli okuri;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.in(directory);
    okuri.run("create", "jobs", "--keep", "1h").ok();
  }

  @Test
  void eachStateIsListedOnItsOwnOrAllTogether() {
    sendOneInEachState();

    for (String state : List.of("ready", "delayed", "retrying", "in-flight")) {
      RunResult found = okuri.run("peek", "jobs", "--all", "--state", state).ok();
      assertThat(found.field("body")).containsExactly(state);
      assertThat(found.field("state")).containsExactly(state);
    }
    assertThat(okuri.readyBodies()).containsExactly("ready");
    assertThat(okuri.run("peek", "jobs", "--all", "--state", "all").ok().lines()).hasSize(4);
    assertThat(okuri.run("peek", "jobs").ok().out())
        .contains("\"dueAt\":null,\"lastError\":null")
        .doesNotContain("expiresAt", "scheduledFor");
  }

  @Test
  void idsAreSoughtInEveryStateAndAllArePrinted() {
    String delayed = okuri.send("delayed", "--delay", "1h");
    String ready = okuri.send("ready");
    okuri.send("other");

    assertThat(okuri.run("peek", "jobs", "--id", delayed, "--id", ready).ok().field("id"))
        .containsExactlyInAnyOrder(delayed, ready);
    assertThat(
            okuri.run("peek", "jobs", "--id", delayed, ready, "--state", "ready").ok().field("id"))
        .containsExactly(ready);
    assertThat(okuri.run("peek", "jobs", "--id", delayed, ready, "--max", "1").ok().lines())
        .hasSize(1);
  }

  @Test
  void aMessageMustMeetEveryCondition() {
    okuri.send("both", "--tenant", "acme", "--attr", "k=a=b", "--attr", "j=1");
    okuri.send("other tenant", "--tenant", "bolt", "--attr", "k=a=b", "--attr", "j=1");
    okuri.send("one attribute", "--tenant", "acme", "--attr", "k=a=b");

    assertThat(
            okuri
                .run(
                    "peek", "jobs", "--all", "--tenant", "acme", "--attr", "k=a=b", "--attr", "j=1")
                .ok()
                .field("body"))
        .containsExactly("both");
  }

  @Test
  void aRetryingMessageShowsItsLastError() {
    okuri.send("a");

    try (Okuri node = Okuri.open(okuri.env().get("OKURI_STORE"))) {
      CompletableFuture<Void> tried = new CompletableFuture<>();
      Handler<Job> failing =
          job -> {
            tried.complete(null);
            throw new IOException("the disk is full");
          };
      Worker worker =
          node.queue("jobs")
              .worker(failing)
              .backoff(Duration.ofHours(1), Duration.ofHours(1))
              .start();
      tried.join();
      worker.close();
    }

    assertThat(okuri.run("peek", "jobs", "--state", "retrying").ok().field("lastError").get(0))
        .contains("the disk is full");
  }

  @Test
  void anyQueueTakesTheLinesAndADelayIsKeptWhereItCanBe() {
    sendOneInEachState();
    okuri.run("schedule", "jobs", "n", "--every", "3650d", "--expire-after", "1h", "run").ok();
    okuri.run("schedule", "jobs", "n", "--run-now").ok();
    String lines = okuri.run("peek", "jobs", "--all", "--state", "all").ok().out();
    assertThat(lines).contains("\"expiresAt\":", "\"scheduledFor\":");
    okuri.run("create", "old", "--format", "1").ok();
    okuri.run("create", "orders", "--fifo").ok();

    RunResult toOld = okuri.reading(lines).run("send", "old", "--jsonl", "-");
    RunResult toFifo = okuri.reading(lines).run("send", "orders", "--jsonl", "-", "--group", "g");

    assertThat(toOld.exit()).isZero();
    assertThat(toOld.err()).contains("times of expiry were left off").hasLineCount(1);
    assertThat(okuri.run("peek", "old", "--all").ok().field("body"))
        .containsExactlyInAnyOrder("ready", "retrying", "in-flight", "run");
    assertThat(okuri.run("peek", "old", "--state", "delayed").ok().field("dueAt"))
        .hasSize(1)
        .isEqualTo(okuri.run("peek", "jobs", "--state", "delayed").ok().field("dueAt"));
    assertThat(toFifo.exit()).isZero();
    assertThat(toFifo.err()).contains("due times were left off");
    assertThat(okuri.run("peek", "orders", "--all").ok().lines()).hasSize(5);
  }

  private void sendOneInEachState() {
    okuri.send("in-flight");
    okuri.claim();
    okuri.send("retrying");
    okuri.run("nack", "jobs", okuri.claim(), "--delay", "1h").ok();
    okuri.send("delayed", "--delay", "1h");
    okuri.send("ready");
  }
}
