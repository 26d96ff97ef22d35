package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.spi.ConditionalObjectStore;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class QueueCommandsTest {
  @TempDir Path directory;
  private InProcessCli okuri;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.withJobs(directory);
  }

  @Test
  void creatingAgainSucceedsUnlessASettingDiffers() {
    okuri.run("create", "jobs").ok();
    okuri.run("create", "jobs", "--visibility", "30").ok();
    okuri.run("create", "jobs", "--visibility", "5m").failed(1, "okuri configure jobs");
  }

  @Test
  void configureChangesASettingAndWithNoneShowsThem() {
    okuri.run("configure", "jobs", "--visibility", "5m").ok();

    assertThat(okuri.run("configure", "jobs").ok().out()).contains("visibility 5m");
  }

  @Test
  void everySettingIsKept() {
    String create =
        "create orders --fifo --shards 2 --max-attempts 3 --dead-letter-queue failed"
            + " --dedup-window 1h --delay 5 --tag team=a=b --tag old=x";
    assertThat(okuri.run(create.split(" ", -1)).ok().out()).contains("max attempts 3");

    okuri.run("configure", "orders", "--max-attempts", "unlimited", "--untag", "old").ok();

    assertThat(okuri.run("configure", "orders").ok().out())
        .isEqualTo(
            "Queue orders: FIFO, 2 shards, visibility 30s, max attempts unlimited, dead letters to"
                + " failed, dedup window 1h, delay 5s, format 2, tag team=a=b\n");
  }

  @Test
  void contradictorySettingsAreRefusedWithTheReason() {
    okuri.run("configure", "jobs", "--shards", "2").failed(1, "fixed");
    okuri.run("configure", "jobs", "--fifo").failed(1, "fixed");
    okuri.run("create", "jobs", "--fifo").failed(1, "fixed");
    okuri.run("create", "mail", "--dead-letter-queue", "mail").failed(2, "its own dead-letter");
  }

  @Test
  void aPausedQueueTakesSendsAndDeliversOnlyAfterResume() {
    okuri.run("pause", "jobs").ok();
    okuri.run("send", "jobs", "a").ok();
    assertThat(okuri.run("receive", "jobs").ok().out()).isEmpty();
    assertThat(okuri.run("stats", "jobs", "--json").field("paused")).containsExactly("true");

    okuri.run("resume", "jobs").ok();

    assertThat(okuri.run("receive", "jobs").ok().field("body")).containsExactly("a");
  }

  @Test
  void purgeDiscardsTheMessagesAndKeepsTheQueue() {
    okuri.sendNumbers(3);

    assertThat(okuri.run("purge", "jobs", "--yes").ok().out()).contains("3 messages");
    assertThat(okuri.readyBodies()).isEmpty();
  }

  @Test
  void aDeletedQueueIsNoLongerListed() {
    okuri.run("create", "mail").ok();
    assertThat(okuri.run("list").ok().lines()).containsExactly("jobs", "mail");

    okuri.run("delete", "jobs", "--yes").ok();

    assertThat(okuri.run("list").ok().lines()).containsExactly("mail");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"send mail a", "receive mail", "stats mail", "peek mail", "pause mail", "gc mail"})
  void aMissingQueueIsAnErrorThatSaysHowToCreateIt(String arguments) {
    okuri.run(arguments.split(" ", -1)).failed(1, "okuri create mail");
    assertThat(okuri.run("list").lines()).containsExactly("jobs");
  }

  @ParameterizedTest
  @ValueSource(strings = {"peek", "redrive", "stats"})
  void aMissingDeadLetterQueueIsAnErrorThatSaysWhenItAppears(String command) {
    okuri.run(command, "jobs-dlq").failed(1, "created with its first dead letter");
  }

  @Test
  void statsCountEachState() {
    okuri.sendNumbers(6);
    List<String> receipts = okuri.run("receive", "jobs", "--max", "3").ok().field("receipt");
    okuri.run("nack", "jobs", receipts.get(0), "--delay", "1h").ok();

    assertThat(okuri.run("stats", "jobs", "--json").ok().out())
        .matches(
            """
            \\{"ready":3,"inFlight":2,"delayed":1,"deadLetters":0,"paused":false,\
            "oldestReadyAgeMillis":\\d+,"oldestUnfinishedAgeMillis":\\d+,\
            "sent":6,"acked":0,"failedAttempts":1,"deadLettered":0,\
            "heldBackForMillis":null,"readyByPriority":\\{"3":3},"largestTenants":\\[]}
            """);
    assertThat(okuri.run("stats", "jobs").ok().out()).containsPattern("inFlight +2\n");
  }

  @Test
  void anEmptyQueueHasNoOldestAge() {
    assertThat(okuri.run("stats", "jobs", "--json").ok().out())
        .contains("\"oldestReadyAgeMillis\":null");
  }

  @Test
  void inspectPrintsJsonWithNoBody() {
    okuri.run("send", "jobs", "hunter2").ok();

    assertThat(okuri.run("inspect", "jobs").ok().out())
        .startsWith("{\n")
        .endsWith("}\n")
        .doesNotContain("hunter2");
  }

  @Test
  void aSoundQueuePassesItsCheckAndNeedsNoRepair() {
    okuri.sendNumbers(2);

    assertThat(okuri.run("check", "jobs").ok().out()).contains("2 readable messages, no damage");
    assertThat(okuri.run("repair", "jobs", "--yes").ok().out()).contains("Nothing to repair");
  }

  @Test
  void gcKeepsWhatTheQueueNeeds() {
    List<String> bodies = okuri.sendNumbers(5_000);

    assertThat(okuri.run("gc", "jobs").ok().out()).startsWith("Deleted ");
    assertThat(okuri.readyBodies()).containsExactlyInAnyOrderElementsOf(bodies);
  }

  @Test
  void theDemoShowsARetryAndADeadLetterAndLeavesNothingBehind() {
    String tour = okuri.run("demo").ok().out();

    assertThat(tour)
        .contains("$ okuri send jobs", "stale", "attempt 1: exit 1", "email Ada: done")
        .contains("\"error\":\"exit 65: bill Grace: no such customer\"", "Moved 1 dead letter")
        .containsPattern(
            "\\{\"id\":\"[-0-9a-f]{36}\".*\"state\":\"succeeded\".*\"result\":\"finished on attempt \\d\"")
        .containsPattern("ready +0");
    String scratch = tour.lines().findFirst().orElseThrow().replaceFirst(".* the bucket is ", "");
    assertThat(Path.of(scratch)).isAbsolute().doesNotExist();
    assertThat(okuri.run("list").lines()).containsExactly("jobs");
  }

  @Test
  void statsAndStatusWorkWithoutTheDeadLetterQueue() {
    okuri.run("create", "jobs-dlq").ok();
    okuri.sendNumbers(2);
    try (ConditionalObjectStore store = okuri.store()) {
      store.delete(List.of("manifests/jobs-dlq/0.0"));
      store.create("manifests/jobs-dlq/0.0", new byte[0]);
    }

    RunResult stats = okuri.run("stats", "jobs", "--json");

    assertThat(stats.exit()).isZero();
    assertThat(stats.out()).contains("\"ready\":2", "\"deadLetters\":null");
    assertThat(stats.err()).contains("cannot count the dead letters", "truncated");
    assertThat(okuri.run("status", "jobs").ok().out()).contains("cannot be read");
  }

  @Test
  void aQueueOfFormatOneCountsNoTotalsUntilItIsUpgraded() {
    assertThat(okuri.run("create", "old", "--format", "1").ok().out()).contains("format 1");
    okuri.run("send", "old", "before").ok();
    assertThat(okuri.run("stats", "old").ok().out()).contains("okuri upgrade");
    assertThat(okuri.run("stats", "old", "--json").ok().out()).contains("\"sent\":null");
    okuri.run("upgrade", "old").failed(2, "--yes");

    assertThat(okuri.run("upgrade", "old", "--yes").ok().out()).contains("format 2");

    okuri.run("send", "old", "after").ok();
    assertThat(okuri.run("stats", "old").ok().out()).containsPattern("sent +1\n");
    assertThat(okuri.run("receive", "old", "--max", "5").field("body"))
        .containsExactly("before", "after");
  }

  @Test
  void aFormatThatAQueueCannotTakeNamesTheNextStep() {
    okuri.run("create", "old", "--format", "1").ok();

    okuri.run("create", "old", "--format", "2").failed(1, "okuri upgrade old --yes");
    okuri.run("configure", "old", "--format", "2").failed(1, "okuri upgrade old --yes");
    okuri.run("create", "new", "--format", "3").failed(2, "format");
    okuri.run("configure", "jobs", "--format", "1").failed(1, "okuri redrive jobs --to OTHER");

    okuri.run("send", "jobs", "a").ok();
    okuri.run("redrive", "jobs", "--to", "old").ok();
    assertThat(okuri.run("receive", "old").field("body")).containsExactly("a");
  }
}
