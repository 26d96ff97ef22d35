package io.okuri.cli;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.cli.Processes.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Workers that are killed or told to stop. Their commands append what happens to one file. */
final class WorkIT extends ProcessTestBase {
  /** Waits for the test's word, and gives up if its worker has gone. */
  private static final String AWAIT_GO =
      "until [ -e go ]; do kill -0 $PPID || exit 1; sleep 0.1; done\n";

  private InProcessCli okuri;
  private Path events;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.in(directory);
    events = directory.resolve("events");
  }

  @Test
  void groupsStayInOrderThroughKillsAndAPoisonedOneStallsNoOther() throws Exception {
    okuri.run("create", "jobs", "--fifo", "--visibility", "2s").ok();
    StringBuilder lines = new StringBuilder();
    for (int i = 0; i < 600; i++) {
      lines.append("{\"body\":\"%d\",\"group\":\"g%d\"}\n".formatted(i / 100 + 1, i % 100));
    }
    okuri.reading(lines.toString()).run("send", "jobs", "--jsonl", "-").ok();
    String script =
        "step=$(cat); touch busy.$PPID\n"
            + AWAIT_GO
            + """
            kill -0 $PPID && echo "$OKURI_GROUP $step" >> events
            [ "$OKURI_GROUP $step" != "g0 2" ]
            """;
    List<Running> workers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      workers.add(work(script, "--concurrency", "4", "--backoff", "1h"));
    }
    for (Running worker : workers) {
      Await.until(() -> Files.exists(directory.resolve("busy." + worker.process().pid())));
    }

    workers.get(0).kill();
    go();
    Await.lines(events, 250);
    workers.get(1).kill();
    Await.until(() -> okuri.stat("delayed") == 1 && okuri.stat("ready") == 4 && isIdle());

    Map<String, Integer> reached = new HashMap<>();
    for (String event : Await.wholeLines(events)) {
      String[] words = event.split(" ", 2);
      int step = Integer.parseInt(words[1]);
      int last = reached.getOrDefault(words[0], 0);
      assertThat(step).as(event).isBetween(last, last + 1);
      reached.put(words[0], step);
    }
    assertThat(reached.remove("g0")).isEqualTo(2);
    assertThat(reached.values()).hasSize(99).containsOnly(6);
  }

  @Test
  void aJobOfTenTimeoutsRunsOnceUntilItsWorkerIsKilled() throws Exception {
    okuri.run("create", "jobs", "--visibility", "2s").ok();
    okuri.sendNumbers(1);
    String start = "echo start $OKURI_ATTEMPT >> events\n";
    Running holder = work(start + "sleep 20; echo ten timeouts >> events\n" + AWAIT_GO);
    Await.lines(events, 1);
    Running rival = work(start, "--until-empty");
    Await.lines(events, 2);

    Files.writeString(events, "kill\n", APPEND);
    holder.kill();
    rival.succeeded();

    assertThat(Await.wholeLines(events))
        .containsExactly("start 1", "ten timeouts", "kill", "start 2");
  }

  @Test
  void sigtermLetsRunningCommandsFinishAndLeavesTheRestUntried() throws Exception {
    okuri.run("create", "jobs").ok();
    okuri.sendNumbers(10);
    String script = "echo start >> events\n" + AWAIT_GO + "echo done";
    Running worker = work(script, "--concurrency", "2", "--shutdown-timeout", "1h");
    Await.lines(events, 2);

    worker.terminate();
    Await.lines(worker.err(), 1);
    go();

    RunResult result = worker.result();
    assertThat(result.exit()).as(result.err()).isZero();
    assertThat(result.lines()).containsExactly("done", "done");
    assertThat(attempts()).hasSize(8).containsOnly("0");
    assertThat(isIdle()).isTrue();
  }

  @Test
  void theShutdownDeadlineEndsACommandAndItsDescendantsAndSpendsNoAttempt() throws Exception {
    okuri.run("create", "jobs").ok();
    okuri.sendNumbers(1);
    String script = "trap '' TERM; sleep 600 & echo $! >> events; echo $$ >> events; wait";
    Running worker = work(script, "--shutdown-timeout", "100ms");
    List<String> pids = Await.lines(events, 2);

    worker.terminate();

    assertThat(worker.result().exit()).isZero();
    Await.ended(pids);
    assertThat(attempts()).containsExactly("0");
    assertThat(worker.result().err()).contains("shutdown timeout of 100ms ran out");
  }

  @Test
  void aSignalThatReachesTheCommandTooSpendsNoAttempt() throws Exception {
    okuri.run("create", "jobs").ok();
    okuri.sendNumbers(1);

    Running worker = work("kill $PPID; " + AWAIT_GO + "kill $$", "--shutdown-timeout", "1h");
    Await.lines(worker.err(), 1);
    go();

    assertThat(worker.result().exit()).isZero();
    assertThat(attempts()).containsExactly("0");
  }

  private Running work(String script, String... options) throws IOException {
    List<String> args = new ArrayList<>(List.of("work", "jobs"));
    args.addAll(List.of(options));
    args.addAll(List.of("--", "sh", "-c", script));
    return processes.startOkuri(args.toArray(String[]::new));
  }

  private void go() throws IOException {
    Files.createFile(directory.resolve("go"));
  }

  private boolean isIdle() {
    return okuri.stat("inFlight") == 0;
  }

  private List<String> attempts() {
    return okuri.run("peek", "jobs", "--all").ok().field("attempt");
  }
}
