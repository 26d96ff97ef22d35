package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.okuri.Message;
import io.okuri.cli.Processes.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Workers whose own streams are in trouble, for which no job may pay. */
final class WorkPlumbingIT extends ProcessTestBase {
  /** Descriptor 4 is a pipe whose reader has gone, and 5 is one that nothing reads yet. */
  private static final String PIPES =
      "rm -f gone stalled; mkfifo gone stalled; exec 3<>gone 4>gone 3<&- 5<>stalled; ";

  /** Gives up when the test's directory has gone. */
  private static final String AWAIT_GO = "until [ -e go ]; do [ -e tmp ] || exit; sleep 0.1; done";

  private InProcessCli okuri;
  private Path temporary;

  @BeforeEach
  void setUp() throws IOException {
    okuri = InProcessCli.in(directory);
    okuri.run("create", "jobs", "--max-attempts", "1").ok();
    temporary = Files.createDirectory(directory.resolve("tmp"));
    processes.javaOptions().add("-Djava.io.tmpdir=" + temporary);
  }

  @ParameterizedTest
  @ValueSource(strings = {">&4", ">/dev/full"})
  void lostOutputStopsTheWorkerAndSpendsNoAttempt(String redirect) throws Exception {
    assumeExists(redirect);
    okuri.sendNumbers(5);

    RunResult result =
        work(redirect, "seq 100000 && touch unharmed", "--concurrency", "2").result();

    result.failed(1, "cannot write to standard output", "no attempt");
    assertThat(directory.resolve("unharmed")).exists();
    assertThat(attempts()).hasSize(5).containsOnly("0");
    assertThat(temporary).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"2>&4", "2>/dev/full"})
  void lostErrorsStopTheWorkerAndTheCommandsVerdictStands(String redirect) throws Exception {
    assumeExists(redirect);
    okuri.sendNumbers(5);

    RunResult result = work(redirect, "seq 100000 >&2 && echo done").result();

    assertThat(result.exit()).isEqualTo(1);
    assertThat(result.lines()).containsExactly("done");
    assertThat(attempts()).hasSize(4).containsOnly("0");
    assertThat(okuri.stat("deadLetters")).isZero();
  }

  @Test
  void aCommandsOwnSigpipeIsCharged() throws Exception {
    okuri.sendNumbers(1);

    RunResult result = work("", "echo fine; kill -PIPE $$").result();

    assertThat(result.exit()).isZero();
    assertThat(result.lines()).containsExactly("fine");
    assertThat(okuri.run("peek", "jobs-dlq").ok().out()).contains("\"error\":\"exit 141");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aStalledReaderDoesNotUseUpTheTimeout(int descriptor) throws Exception {
    okuri.sendNumbers(1);
    String script = "(sleep 4; touch late) & seq 200000 >&" + descriptor;
    Running worker = work(descriptor + ">&5", script, "--timeout", "3s");
    Await.until(() -> Files.exists(directory.resolve("late")) || okuri.stat("deadLetters") > 0);
    assertThat(okuri.stat("inFlight")).isEqualTo(1);

    List<String> lines = Files.readAllLines(directory.resolve("stalled"));

    worker.result().ok();
    assertThat(lines.size()).isEqualTo(200_000);
    assertThat(okuri.stat("deadLetters")).isZero();
  }

  @Test
  void aCommandThatPrintsWithoutEndStillTimesOut() throws Exception {
    okuri.sendNumbers(1);

    work(">/dev/null", "yes", "--timeout", "1s").result().failed(0, "timed out after 1s");
  }

  @Test
  void aStalledReaderDoesNotHoldUpAStop() throws Exception {
    okuri.run("configure", "jobs", "--max-attempts", "2").ok();
    okuri.sendNumbers(1);
    // This is more than one pipe holds, so the worker is blocked by the time that it is written.
    String script = "head -c 100000 /dev/zero >&2; touch full; " + AWAIT_GO;
    Running worker = work("2>&5", script, "--shutdown-timeout", "100ms");
    Await.until(() -> Files.exists(directory.resolve("full")));

    worker.terminate();

    assertThat(worker.result().exit()).isZero();
    assertThat(okuri.stat("ready")).isEqualTo(1);
  }

  @Test
  void aBackgroundProcessKeepsItsStreamsAfterItsJobAndItsWorker() throws Exception {
    okuri.run("send", "jobs", "x".repeat(Message.MAX_BODY_BYTES)).ok();
    String later = "echo error >&2; wc -c <&6 | tr -d ' '; echo again >&2";
    String script = "exec 6<&0; ( (%s; %s); echo $? > exit) &".formatted(AWAIT_GO, later);
    Running worker = work("", script);
    worker.result().ok();

    Files.createFile(directory.resolve("go"));

    assertThat(Await.lines(directory.resolve("exit"), 1)).containsExactly("0");
    assertThat(Await.lines(worker.out(), 1)).containsExactly("" + Message.MAX_BODY_BYTES);
    assertThat(Await.lines(worker.err(), 2)).containsExactly("error", "again");
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void backgroundProcessesThatNeverReadTheirBodiesHoldNoMemory() throws Exception {
    for (int i = 0; i < 16; i++) {
      okuri.run("send", "jobs", "x".repeat(Message.MAX_BODY_BYTES)).ok();
    }

    work("", "exec 6<&0; (" + AWAIT_GO + ") & sleep 0.1").result().ok();

    assertThat(okuri.stat("deadLetters")).isZero();
  }

  @Test
  void withoutTemporaryFilesItWarnsOnceAndUsesPipes() throws Exception {
    Files.delete(temporary);
    okuri.sendNumbers(2);

    RunResult result = work("", "cat; echo").result();

    assertThat(result.failed(0, "warning", "java.io.tmpdir").lines()).containsExactly("1", "2");
    okuri.sendNumbers(1);
    assertThat(work(">&4", "echo done").result().exit()).isEqualTo(1);
    assertThat(attempts()).containsExactly("0");
  }

  @Test
  void processOneWarnsOfZombies() throws Exception {
    String unshare = "unshare --map-root-user --pid --kill-child --mount-proc";
    assumeTrue(
        processes.start("sh", "-c", unshare + " true").result().exit() == 0,
        "this machine gives no PID namespace");

    processes
        .startOkuriUnder(List.of(unshare.split(" ", -1)), args("true"))
        .result()
        .failed(0, "warning", "process 1", "--init");
  }

  /** Works "jobs" until it is empty, with its own streams redirected. */
  private Running work(String redirect, String script, String... options) throws IOException {
    String wrapper = PIPES + "exec \"$@\" " + redirect + " 4>&- 5>&-";
    return processes.startOkuriUnder(List.of("sh", "-c", wrapper, "sh"), args(script, options));
  }

  private static String[] args(String script, String... options) {
    List<String> args = new ArrayList<>(List.of("work", "jobs", "--until-empty"));
    args.addAll(List.of(options));
    args.addAll(List.of("--", "sh", "-c", script));
    return args.toArray(String[]::new);
  }

  private static void assumeExists(String redirect) {
    assumeTrue(
        !redirect.endsWith("/dev/full") || Files.exists(Path.of("/dev/full")),
        "this machine has no /dev/full");
  }

  private List<String> attempts() {
    return okuri.run("peek", "jobs", "--all").ok().field("attempt");
  }
}
