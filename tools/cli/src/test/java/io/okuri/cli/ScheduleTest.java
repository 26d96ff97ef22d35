package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.Okuri;
import io.okuri.Schedule;
import io.okuri.Schedules;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
final class ScheduleTest {
  @TempDir Path directory;
  private InProcessCli okuri;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.in(directory);
    okuri.run("create", "jobs", "--keep", "1h").ok();
  }

  @Test
  void schedulesAreStoredListedAndRemoved() {
    okuri
        .run("schedule", "jobs", "nightly", "--cron", "0 3 * * *", "--zone", "Asia/Tokyo", "all")
        .ok();
    okuri
        .run(
            "schedule",
            "jobs",
            "poll",
            "--every",
            "5m",
            "--overlap",
            "--no-catch-up",
            "--attr",
            "k=v",
            "--tenant",
            "acme",
            "--priority",
            "1",
            "--expire-after",
            "1m",
            "--",
            "-x")
        .ok();

    RunResult listed = okuri.run("schedules", "jobs").ok();

    assertThat(listed.lines().get(0))
        .startsWith(
            "{\"name\":\"nightly\",\"cron\":\"0 3 * * *\",\"every\":null,\"zone\":\"Asia/Tokyo\"")
        .contains(
            "\"paused\":false",
            "T18:00:00Z\",\"last\":null,\"lastId\":null",
            "\"overlap\":false,\"catchUp\":true");
    assertThat(listed.lines().get(1))
        .contains("\"cron\":null,\"every\":\"5m\"", "\"overlap\":true,\"catchUp\":false")
        .contains(
            "\"body\":\"-x\",\"attributes\":{\"k\":\"v\"}",
            "\"tenant\":\"acme\",\"priority\":1,\"expireAfter\":\"1m\"");
    okuri.run("unschedule", "jobs", "nightly").ok();
    assertThat(okuri.run("schedules", "jobs").ok().field("name")).containsExactly("poll");
  }

  @Test
  void aPauseOutlastsStoringItAgainUntilItIsResumed() {
    okuri.run("schedule", "jobs", "n", "--every", "1h", "a").ok();

    okuri.run("schedule", "jobs", "n", "--pause").ok();
    assertThat(okuri.run("schedule", "jobs", "n", "--every", "1h", "a").ok().out())
        .endsWith("paused\n");
    assertThat(okuri.run("schedules", "jobs").ok().out()).contains("\"paused\":true,\"next\":null");

    okuri.run("schedule", "jobs", "n", "--resume").ok();
    assertThat(okuri.run("schedules", "jobs").ok().out()).contains("\"paused\":false,\"next\":\"");
  }

  @Test
  void aRunTellsItsCommandTheScheduleAndTheDueTime() {
    okuri.run("schedule", "jobs", "n", "--every", "3650d", "a").ok();

    String id = okuri.run("schedule", "jobs", "n", "--run-now").ok().out().strip();
    RunResult worker =
        okuri.run(
            "work",
            "jobs",
            "--until-empty",
            "--",
            "sh",
            "-c",
            "echo $(cat) $OKURI_SCHEDULE $OKURI_SCHEDULED_FOR");

    RunResult listed = okuri.run("schedules", "jobs").ok();
    assertThat(listed.field("lastId")).containsExactly(id);
    assertThat(worker.ok().lines()).containsExactly("a n " + listed.field("last").get(0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "unschedule jobs n",
        "schedule jobs n --pause",
        "schedule jobs n --resume",
        "schedule jobs n --run-now"
      })
  void aScheduleThatIsNotThereIsAFailure(String arguments) {
    assertThat(okuri.run(arguments.split(" ", -1)).failed(1, "jobs has no schedule 'n'").out())
        .isEmpty();
  }

  @Test
  void aBadScheduleIsRefusedWithItsCause() {
    okuri.run("create", "old", "--format", "1").ok();
    okuri.run("create", "orders", "--fifo").ok();

    okuri.run("schedule", "jobs", "n", "--cron", "61 * * * *", "a").failed(2, "bad cron", "minute");
    okuri.run("schedule", "jobs", "n", "--cron", "0 0 30 2 *", "a").failed(2, "never fires");
    okuri.run("schedule", "jobs", "a/b", "--every", "1h", "a").failed(2, "a schedule's name");
    okuri.run("schedule", "jobs", "n", "--every", "1h", "x".repeat(17_000)).failed(2, "16 KiB");
    okuri.run("schedule", "old", "n", "--every", "1h", "a").failed(1, "okuri upgrade old");
    okuri.run("schedule", "orders", "n", "--every", "1h", "a").failed(2, "needs a group");

    assertThat(okuri.run("schedules", "jobs").ok().out()).isEmpty();
    okuri.run("schedule", "orders", "n", "--every", "1h", "a", "--group", "g").ok();
  }

  @Test
  void oneScheduleTooManyIsRefused() {
    try (Okuri node = Okuri.open(okuri.env().get("OKURI_STORE"))) {
      Schedules schedules = node.queue("jobs").schedules();
      for (int i = 0; i < Schedules.MAX_SCHEDULES; i++) {
        schedules.put("s" + i, Schedule.cron("@yearly"), Message.of(""));
      }
    }

    okuri
        .run("schedule", "jobs", "more", "--every", "1h", "a")
        .failed(1, "too many schedules", "256");
  }
}
