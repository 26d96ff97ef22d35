package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.cli.Processes.Running;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Races and kills that must not store a message twice. */
final class ExactlyOnceIT extends ProcessTestBase {
  private static final Pattern REPEATS = Pattern.compile("([0-9,]+) repeats? among");

  @Test
  void threeSendersOfTheSameKeysStoreEachOnceAndOneConsumerDrainsEveryShard() throws Exception {
    InProcessCli.in(directory).run("create", "jobs", "--shards", "4", "--dedup-window", "1h").ok();
    Files.write(
        directory.resolve("jobs.jsonl"),
        IntStream.range(0, 50_000)
            .mapToObj(i -> "{\"body\":\"%d\",\"dedupKey\":\"key-%d\"}".formatted(i, i))
            .toList());
    List<Running> senders = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      senders.add(processes.startOkuri("send", "jobs", "--jsonl", "jobs.jsonl"));
    }
    List<String> ids = senders.get(0).result().lines();
    long repeats = 0;
    for (Running sender : senders) {
      RunResult sent = sender.result();
      assertThat(sent.exit()).as(sent.err()).isZero();
      assertThat(sent.lines()).isEqualTo(ids);
      repeats +=
          REPEATS
              .matcher(sent.err())
              .results()
              .mapToLong(count -> Long.parseLong(count.group(1).replace(",", "")))
              .sum();
    }

    List<String> drained = processes.okuri("receive", "jobs", "--all", "--ack").ok().field("id");

    assertThat(repeats).isEqualTo(100_000);
    assertThat(drained).hasSize(50_000);
    assertThat(Set.copyOf(drained)).hasSize(50_000).isEqualTo(Set.copyOf(ids));
  }

  @Test
  void aRedriveThatIsKilledAndRunAgainMovesEachMessageOnce() throws Exception {
    InProcessCli okuri = InProcessCli.in(directory);
    okuri.run("create", "jobs", "--max-attempts", "1").ok();
    List<String> bodies = okuri.sendNumbers(4_000);
    okuri.run("receive", "jobs", "--all", "--visibility", "0").ok();
    okuri.run("work", "jobs", "--until-empty", "--", "false").ok();
    assertThat(okuri.stat("deadLetters")).isEqualTo(4_000);

    // A message is in both queues for a moment, and the kill comes as soon as one has arrived.
    for (int kill = 0; kill < 2; kill++) {
      long before = okuri.stat("ready");
      Running redrive = processes.startOkuri("redrive", "jobs-dlq", "--rate", "100");
      Await.until(() -> okuri.stat("ready") > before);
      redrive.kill();
    }
    assertThat(okuri.stat("deadLetters")).isPositive();
    processes.okuri("redrive", "jobs-dlq").ok();

    assertThat(okuri.readyBodies().stream().sorted().toList())
        .isEqualTo(bodies.stream().sorted().toList());
    assertThat(okuri.stat("deadLetters")).isZero();
  }
}
