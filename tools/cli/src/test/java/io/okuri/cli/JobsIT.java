package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.Schedule;
import io.okuri.ScheduleStatus;
import io.okuri.cli.Processes.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Jobs are cancelled, and schedules are shared, between real processes. */
final class JobsIT extends ProcessTestBase {
  /** Logs each body to "ran". It fails on "retrying", and never ends on "running". */
  private static final String BY_BODY =
      """
      body=$(cat); echo "$body" >> ran
      case $body in
        retrying) exit 1 ;;
        running) sleep 600 & echo $! >> pids; echo $$ >> pids; wait ;;
      esac""";

  /** Logs each scheduled run to "runs". A probe ends only once three workers have one. */
  private static final String LOG_RUN =
      """
      if [ -n "$OKURI_SCHEDULE" ]; then
        echo "$OKURI_SCHEDULED_FOR $OKURI_MESSAGE_ID" >> runs
      else
        echo >> probes; until [ $(wc -l < probes) -ge 3 ]; do sleep 0.1; done
      fi""";

  private static final int PROBES = 3;

  private InProcessCli okuri;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.in(directory);
  }

  @Test
  void aJobIsCancelledWhetherItWaitsOrRuns() throws Exception {
    // The limit keeps the worker from claiming the ready job ahead of time.
    okuri.run("create", "jobs", "--keep", "1h", "--max-in-flight", "1").ok();
    startWorker();
    String retrying = okuri.send("retrying");
    Await.until(() -> okuri.job(retrying, "state").equals("retrying"));
    String running = okuri.send("running");
    List<String> pids = Await.lines(directory.resolve("pids"), 2);
    String ready = okuri.send("ready");
    String delayed = okuri.send("delayed", "--delay", "1h");

    for (String waiting : List.of(ready, delayed, retrying)) {
      assertThat(cancel(waiting)).isEqualTo("cancelled");
      assertThat(okuri.job(waiting, "state")).isEqualTo("cancelled");
    }
    assertThat(cancel(running)).startsWith("signalled");
    assertThat(okuri.outcome(running)).isEqualTo("cancelled");
    Await.ended(pids);

    assertThat(okuri.outcome(okuri.send("last"))).isEqualTo("succeeded");
    assertThat(Await.wholeLines(directory.resolve("ran")))
        .containsExactly("retrying", "running", "last");
    assertThat(okuri.run("peek", "jobs", "--state", "all").ok().out()).isEmpty();
    assertThat(okuri.stat("deadLetters")).isZero();
  }

  @Test
  void aJobThatIsClaimedButNotStartedNeverStarts() throws Exception {
    okuri.run("create", "jobs", "--keep", "1h", "--visibility", "10m").ok();
    String id = okuri.send("claimed");
    BlockingQueue<Runnable> busyExecutor = new LinkedBlockingQueue<>();
    AtomicBoolean ran = new AtomicBoolean();
    Handler<Job> handler = job -> ran.set(true);

    try (Okuri node = Okuri.open(store.toString())) {
      node.queue("jobs").worker(handler).executor(busyExecutor::add).start();
      Runnable call = busyExecutor.take();

      assertThat(cancel(id)).startsWith("signalled");
      assertThat(okuri.outcome(id)).isEqualTo("cancelled");
      call.run();
    }

    assertThat(ran).isFalse();
  }

  @Test
  void cancellingTheFirstOfAFifoGroupFreesTheGroup() throws Exception {
    okuri.run("create", "jobs", "--fifo", "--keep", "1h").ok();
    String retrying = okuri.send("retrying", "--group", "g");
    String running = okuri.send("running", "--group", "g");
    String last = okuri.send("last", "--group", "g");
    startWorker();
    Await.until(() -> okuri.job(retrying, "state").equals("retrying"));
    assertThat(Await.wholeLines(directory.resolve("ran"))).containsExactly("retrying");

    assertThat(cancel(retrying)).isEqualTo("cancelled");
    List<String> pids = Await.lines(directory.resolve("pids"), 2);
    assertThat(cancel(running)).startsWith("signalled");

    assertThat(okuri.outcome(last)).isEqualTo("succeeded");
    assertThat(okuri.job(retrying, "state")).isEqualTo("cancelled");
    assertThat(okuri.job(running, "state")).isEqualTo("cancelled");
    Await.ended(pids);
    assertThat(Await.wholeLines(directory.resolve("ran")))
        .containsExactly("retrying", "running", "last");
  }

  @Test
  void eachTickIsStoredOnceWhileWorkersAreKilled() throws Exception {
    okuri.run("create", "jobs", "--visibility", "2s", "--max-in-flight", "3").ok();
    String everySecond = "* * * * * *";
    List<Running> workers = startThreeDeclaring(everySecond);
    awaitThreeWorkers();
    Random random = new Random(1);

    for (int kills = 0; kills < 4; kills++) {
      Await.lines(directory.resolve("runs"), runs().size() + 2);
      Thread.sleep(random.nextInt(1000));
      int victim = random.nextInt(workers.size());
      kill(workers.get(victim));
      workers.set(victim, startDeclaring(everySecond));
    }
    Await.lines(directory.resolve("runs"), runs().size() + 2);
    for (Running worker : workers) {
      kill(worker);
    }

    // A message that never ran is still in the queue, so these are all that were ever stored.
    Map<String, String> dueById = new HashMap<>();
    runs().forEach(run -> dueById.put(run.id(), run.due()));
    for (String line : okuri.run("peek", "jobs", "--all", "--state", "all").ok().lines()) {
      dueById.put(RunResult.field(line, "id"), RunResult.field(line, "scheduledFor"));
    }
    assertThat((long) dueById.size()).isEqualTo(okuri.stat("sent") - PROBES);
    assertThat(dueById.values()).doesNotHaveDuplicates();
  }

  @Test
  void oneRunIsMadeUpAfterAHundredWereMissed() throws Exception {
    okuri.run("create", "jobs", "--max-in-flight", "3").ok();
    // Half a day from the ticks on either side, so that none falls within the test.
    ZonedDateTime missed =
        ZonedDateTime.now(ZoneOffset.UTC).minusHours(12).truncatedTo(ChronoUnit.HOURS);
    String daily = "0 " + missed.getHour() + " * * *";
    Clock behind = Clock.offset(Clock.systemUTC(), Duration.ofDays(-100));
    try (Okuri node = Okuri.open(store.toString(), OkuriOptions.defaults().withClock(behind))) {
      ScheduleStatus stored =
          node.queue("jobs")
              .schedules()
              .put("tick", Schedule.cron(daily).withOverlap(true), Message.of("body"));
      assertThat(stored.next()).contains(missed.minusDays(99).toInstant());
    }

    startThreeDeclaring(daily);
    Await.lines(directory.resolve("runs"), 1);
    awaitThreeWorkers();

    assertThat(runs()).map(Run::due).containsExactly(missed.toInstant().toString());
    assertThat(okuri.stat("sent")).isEqualTo(1 + PROBES);
    assertThat(okuri.run("schedules", "jobs").ok().field("next"))
        .containsExactly(missed.plusDays(1).toInstant().toString());
  }

  private record Run(String due, String id) {}

  private List<Run> runs() throws IOException {
    return Await.wholeLines(directory.resolve("runs")).stream()
        .map(line -> line.split(" ", -1))
        .map(words -> new Run(words[0], words[1]))
        .toList();
  }

  /** Cancels from a process of its own, and gives the answer. */
  private String cancel(String id) throws Exception {
    String line = processes.okuri("cancel", "jobs", id).ok().out();
    assertThat(line).hasLineCount(1).startsWith(id + " ");
    return line.substring(id.length()).strip();
  }

  private void startWorker() throws IOException {
    processes.startOkuri("work", "jobs", "--backoff", "1h", "--", "sh", "-c", BY_BODY);
  }

  private List<Running> startThreeDeclaring(String cron) throws IOException {
    return new ArrayList<>(
        List.of(startDeclaring(cron), startDeclaring(cron), startDeclaring(cron)));
  }

  /** The queue needs a limit in flight, or one worker might claim two probes ahead of time. */
  private void awaitThreeWorkers() throws Exception {
    for (int i = 0; i < PROBES; i++) {
      okuri.send("probe", "--attr", "is=probe");
    }
    Await.lines(directory.resolve("probes"), PROBES);
    Await.until(
        () ->
            okuri.run("peek", "jobs", "--state", "all", "--attr", "is=probe").ok().out().isEmpty());
  }

  /** Stores the schedule and then works, as a replica's start script would. */
  private Running startDeclaring(String cron) throws IOException {
    String script =
        "\"$@\" schedule jobs tick --cron '%s' --overlap body && exec \"$@\" work jobs -- sh -c \"$0\""
            .formatted(cron);
    return processes.startOkuriUnder(List.of("sh", "-c", script, LOG_RUN));
  }

  /** As when its host dies: the declaration or the job that it is running goes too. */
  private static void kill(Running worker) throws Exception {
    assertThat(worker.process().isAlive()).as(Files.readString(worker.err())).isTrue();
    List<ProcessHandle> children = worker.process().descendants().toList();
    worker.kill();
    children.forEach(ProcessHandle::destroyForcibly);
    Await.ended(children.stream().map(child -> Long.toString(child.pid())).toList());
  }
}
