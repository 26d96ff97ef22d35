package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
final class WorkTest {
  @TempDir Path directory;
  private InProcessCli okuri;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.in(directory);
    okuri.run("create", "jobs", "--max-attempts", "2").ok();
  }

  @Test
  void theCommandGetsTheBodyAndTheVariablesAsTheyAre() throws Exception {
    byte[] body = {0, (byte) 0xff, '\n', '$'};
    okuri.run("create", "orders", "--fifo").ok();
    String id =
        okuri
            .reading(body)
            .run("send", "orders", "--file", "-", "--group", "$(g)", "--attr", "k=\"v\"")
            .ok()
            .lines()
            .get(0);
    String script =
        """
        cat > body
        printf '%s\\n' "$OKURI_MESSAGE_ID" "$OKURI_ATTEMPT" "$OKURI_GROUP" "$OKURI_ATTRIBUTES" "$0" > seen
        """;

    okuri.run("work", "orders", "--until-empty", "--", "sh", "-c", script, "@a *").ok();

    assertThat(directory.resolve("body")).hasBinaryContent(body);
    assertThat(Files.readAllLines(directory.resolve("seen")))
        .containsExactly(id, "1", "$(g)", "{\"k\":\"\\\"v\\\"\"}", "@a *");
  }

  @Test
  void aFailureIsRetriedAndTheLastOneIsKeptWithTheEndOfStandardError() {
    okuri.sendNumbers(1);

    RunResult result = work("seq 1000 >&2; echo \"try $OKURI_ATTEMPT\" >&2; exit 3");

    assertThat(result.err())
        .startsWith("1\n2\n")
        .contains("attempt 1: exit 3", "attempt 2: exit 3");
    assertThat(deadLetters())
        .contains("\"deadLetter\":{\"source\":\"jobs\",\"attempts\":2,\"error\":\"exit 3: ...")
        .contains("1000\\ntry 2\"}");
    assertThat(okuri.stat("deadLetters")).isEqualTo(1);
  }

  @Test
  void exit65DeadLettersAtOnce() {
    okuri.sendNumbers(1);

    work("echo no such customer >&2; exit 65");

    assertThat(deadLetters()).contains("\"attempts\":1,\"error\":\"exit 65: no such customer\"");
  }

  @Test
  void aCommandNeedNotReadItsInput() {
    okuri.run("send", "jobs", "x".repeat(1 << 20)).ok();

    work("exit 0").ok();

    assertThat(okuri.stat("deadLetters")).isZero();
  }

  @Test
  void aTimeoutEndsACommandAndItsDescendantsThoughTheyIgnoreInputAndSigterm() throws Exception {
    okuri.run("configure", "jobs", "--max-attempts", "1").ok();
    okuri.run("send", "jobs", "x".repeat(1 << 20)).ok();

    work("trap '' TERM; sleep 600 & echo $! >> pids; echo $$ >> pids; wait", "--timeout", "2s");

    assertThat(deadLetters()).contains("\"error\":\"timed out after 2s\"");
    Await.ended(Await.lines(directory.resolve("pids"), 2));
  }

  @Test
  void aLostLeaseEndsTheCommandAndItsDescendants() throws Exception {
    okuri.run("configure", "jobs", "--visibility", "1s").ok();
    okuri.sendNumbers(1);
    CompletableFuture<RunResult> worker =
        CompletableFuture.supplyAsync(
            () -> work("sleep 600 & echo $! >> pids; echo $$ >> pids; wait"));
    List<String> pids = Await.lines(directory.resolve("pids"), 2);

    okuri.run("purge", "jobs", "--yes").ok();

    assertThat(worker.get().err()).contains("its command was ended");
    Await.ended(pids);
  }

  @Test
  void aProcessLeftInTheBackgroundDoesNotHoldTheJob() throws Exception {
    okuri.sendNumbers(1);

    work("sleep 600 > /dev/null & echo $! > pids; sleep 0.1").ok();

    long pid = Long.parseLong(Await.lines(directory.resolve("pids"), 1).get(0));
    assertThat(ProcessHandle.of(pid).orElseThrow().destroyForcibly()).isTrue();
  }

  @Test
  void commandsRunSideBySide() {
    okuri.sendNumbers(3);

    work(
            "touch $(cat); until [ -e 1 ] && [ -e 2 ] && [ -e 3 ]; do sleep 0.05; done",
            "--concurrency",
            "3")
        .ok();
  }

  @Test
  void aCommandThatCannotStartEndsTheWorkerAndSpendsNoAttempt() throws Exception {
    okuri.sendNumbers(3);
    Path script = Files.writeString(directory.resolve("job"), "#!/no/such/interpreter\n");
    okuri.run("work", "jobs", "--", "./job").failed(1, "'./job'", "not an executable file");
    okuri.run("work", "jobs", "--", "job").failed(1, "not on the PATH");
    okuri.run("work", "jobs", "--", "echo hunter2").failed(1, "'echo'", "sh -c");
    assertThat(script.toFile().setExecutable(true)).isTrue();

    okuri.run("work", "jobs", "--concurrency", "2", "--", "./job").failed(1, "'./job'", "#!");

    assertThat(okuri.run("peek", "jobs", "--all").ok().field("attempt"))
        .containsExactly("0", "0", "0");
  }

  @Test
  void aMessageThatNoEnvironmentCanHoldIsDeadLetteredAndTheWorkerGoesOn() {
    okuri.run("create", "orders", "--fifo", "--dead-letter-queue", "jobs-dlq").ok();
    okuri.run("send", "orders", "a", "--group", "\0").ok();
    okuri.run("send", "orders", "b", "--group", "g", "--attr", "k=" + "\1".repeat(60_000)).ok();

    assertThat(okuri.run("work", "orders", "--until-empty", "--", "true").exit()).isZero();

    assertThat(deadLetters()).contains("OKURI_GROUP cannot hold", "OKURI_ATTRIBUTES cannot hold");
  }

  /** Works "jobs" until it is empty. */
  private RunResult work(String script, String... options) {
    RunResult result =
        okuri.run(
            Stream.of(
                    List.of("work", "jobs", "--until-empty", "--max-backoff", "0"),
                    List.of(options),
                    List.of("--", "sh", "-c", script))
                .flatMap(List::stream)
                .toArray(String[]::new));
    assertThat(result.exit()).as(result.err()).isZero();
    return result;
  }

  private String deadLetters() {
    return okuri.run("peek", "jobs-dlq", "--all").ok().out();
  }
}
