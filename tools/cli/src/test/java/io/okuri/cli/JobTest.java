package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.Okuri;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
final class JobTest {
  @TempDir Path directory;
  private InProcessCli okuri;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.in(directory);
    okuri.run("create", "jobs", "--keep", "1h").ok();
  }

  @Test
  void aJobIsFollowedFromItsSendToItsResult() {
    String id = okuri.send("a");
    assertThat(okuri.run("job", "jobs", id, "--wait", "50ms").ok().out())
        .hasLineCount(1)
        .startsWith(
            "{\"id\":\"" + id + "\",\"queue\":\"jobs\",\"state\":\"queued\",\"attempts\":0,")
        .contains("\"progress\":null", "\"result\":null", "\"error\":null", "\"finishedAt\":null");
    String receipt = okuri.claim();
    assertThat(okuri.job(id, "state")).isEqualTo("running");

    okuri.run("ack", "jobs", receipt, "--result", "送り \"1\"").ok();

    assertThat(okuri.outcome(id)).isEqualTo("succeeded");
    assertThat(okuri.job(id, "result")).isEqualTo("送り \"1\"");
    assertThat(
            Stream.of("sentAt", "startedAt", "finishedAt")
                .map(time -> Instant.parse(okuri.job(id, time)))
                .toList())
        .isSorted();
    okuri.run("ack", "jobs", receipt, "--result", "again").failed(3, "stale");
  }

  @Test
  void aHandlersProgressIsShown() throws Exception {
    String id = okuri.send("a");
    CountDownLatch seen = new CountDownLatch(1);
    Handler<Job> halfway =
        job -> {
          job.setProgress(40, "page 2 of 5");
          seen.await();
        };

    try (Okuri node = Okuri.open(okuri.env().get("OKURI_STORE"))) {
      node.queue("jobs").worker(halfway).start();
      Await.until(() -> okuri.job(id, "progress").equals("40"));
      assertThat(okuri.job(id, "progressNote")).isEqualTo("page 2 of 5");
      seen.countDown();
    }
  }

  @Test
  void anUnknownJobIsAFailureThatNamesTheCause() {
    String id = new UUID(1, 1).toString();
    okuri.run("create", "old", "--format", "1").ok();

    assertThat(
            okuri.run("job", "jobs", id).failed(1, "not found", "1h after it has finished").out())
        .isEmpty();
    okuri.run("job", "jobs", id, "--wait", "1h").failed(1, "not found");
    okuri
        .run("job", "old", id)
        .failed(1, "keeps no records", "okuri upgrade old --yes", "okuri configure old --keep");
  }

  @Test
  void aResultIsRefusedWhereItWouldBeLost() {
    okuri.run("configure", "jobs", "--keep", "none").ok();
    String id = okuri.send("a");

    okuri.run("work", "jobs", "--result", "--", "cat").failed(2, "keeps no records", "--keep");
    okuri.run("ack", "jobs", okuri.claim(), "--result", "r").failed(2, "keeps no records");

    assertThat(okuri.job(id, "state")).isEqualTo("running");
    assertThat(okuri.job(id, "attempts")).isEqualTo("1");
  }

  @Test
  void theOutputOfTheAttemptThatSucceedsIsTheResult() {
    okuri.run("configure", "jobs", "--max-attempts", "2").ok();
    String id = okuri.send("a");

    RunResult worker =
        work(
            "echo \"$OKURI_QUEUE $OKURI_LAST_ATTEMPT [$OKURI_SCHEDULE$OKURI_SCHEDULED_FOR]\"; $OKURI_LAST_ATTEMPT");

    assertThat(worker.out()).isEmpty();
    assertThat(okuri.job(id, "attempts")).isEqualTo("2");
    assertThat(okuri.job(id, "result")).isEqualTo("jobs true []\n");
  }

  @Test
  void aResultOfTheLargestSizeComesBackInBase64() {
    byte[] body = new byte[Message.MAX_BODY_BYTES];
    new Random(1).nextBytes(body);
    String id = okuri.reading(body).run("send", "jobs", "--file", "-").ok().out().strip();

    work("cat").ok();

    assertThat(Arrays.mismatch(Base64.getDecoder().decode(okuri.job(id, "resultBase64")), body))
        .isEqualTo(-1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"head -c 16777217 /dev/zero", "yes"})
  void outputOverTheLimitMakesADeadLetterAtOnce(String script) {
    String id = okuri.send("a");

    assertThat(work(script).err()).contains("16 MiB").hasLineCount(1);

    assertThat(okuri.job(id, "state")).isEqualTo("failed");
    assertThat(okuri.job(id, "error")).contains("16 MiB");
    assertThat(okuri.run("peek", "jobs-dlq").ok().out()).contains("\"attempts\":1,", "16 MiB");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          true                            | cancelled | null
          trap '' TERM                    | cancelled | null
          trap 'exit 65' TERM             | cancelled | null
          trap 'printf saved; exit 0' TERM | succeeded | saved
          """)
  void aCancelEndsTheCommandAndItsChildrenAndOnlyExit0Succeeds(
      String trap, String state, String result) throws Exception {
    String id = okuri.send("a");
    CompletableFuture<RunResult> worker =
        CompletableFuture.supplyAsync(
            () -> work(trap + "; sleep 600 & echo $! >> pids; echo $$ >> pids; wait"));
    List<String> pids = Await.lines(directory.resolve("pids"), 2);

    okuri.run("cancel", "jobs", id).ok();

    assertThat(worker.get().err()).contains("its command was ended");
    Await.ended(pids);
    assertThat(okuri.job(id, "state")).isEqualTo(state);
    assertThat(okuri.job(id, "result")).isEqualTo(result);
    assertThat(okuri.stat("deadLetters")).isZero();
  }

  /** Works "jobs" until it is empty. */
  private RunResult work(String script) {
    RunResult result =
        okuri.run(
            "work",
            "jobs",
            "--result",
            "--until-empty",
            "--max-backoff",
            "0",
            "--",
            "sh",
            "-c",
            script);
    assertThat(result.exit()).as(result.err()).isZero();
    return result;
  }
}
