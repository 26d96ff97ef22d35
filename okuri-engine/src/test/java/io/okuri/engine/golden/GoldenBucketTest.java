package io.okuri.engine.golden;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.DeadLetter;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.Receipt;
import io.okuri.engine.world.World;
import io.okuri.local.ManualClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What was stored in version 1 of the format opens whole, through the public API, in every build.
 */
@Timeout(120)
class GoldenBucketTest {
  private static final Path GOLDEN = Path.of("src/test/golden/1");

  @TempDir Path copy;

  @Test
  void everyObjectOfAFormatOneQueueSaysThatReleaseZeroOneReadsIt() {
    World today = new GoldenBucket(1).fill();

    assertThat(today.keys(""))
        .filteredOn(key -> today.bytes(key).length > 3) // All but the one that it damages.
        .anyMatch(key -> key.endsWith(".lease"))
        .allSatisfy(
            key ->
                assertThat(new String(today.bytes(key), 4, 5, US_ASCII))
                    .as(key)
                    .isEqualTo("\1\0030.1"));
  }

  @ParameterizedTest(name = "upgraded first: {0}")
  @ValueSource(booleans = {false, true})
  void itOpensAndDrains(boolean upgraded) throws IOException {
    try (Stream<Path> files = Files.walk(GOLDEN.resolve("bucket"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path target = copy.resolve(GOLDEN.resolve("bucket").relativize(file));
        Files.createDirectories(target.getParent());
        Files.copy(file, target);
      }
    }
    ManualClock clock = new ManualClock(World.START.plusSeconds(30));

    try (Okuri okuri = Okuri.open(copy.toString(), OkuriOptions.defaults().withClock(clock))) {
      assertThat(okuri.queues())
          .map(QueueName::value)
          .containsExactly("jobs", "jobs-dlq", "later", "ledger", "retries", "ring");
      if (upgraded) {
        okuri.queues().forEach(name -> okuri.queue(name.value()).admin().upgrade());
      }
      assertThat(okuri.openOrCreate("dying").stats().isEmpty()).isTrue();
      MessageQueue jobs = okuri.queue("jobs");
      assertThat(jobs.admin().check().damage()).isEmpty();
      assertThat(jobs.admin().settings().tags()).containsEntry("team", "billing");
      assertThat(jobs.send(Message.of("again").withDedupKey("keyed2")).repeat()).isTrue();
      assertThat(okuri.queue("later").stats().delayed()).isEqualTo(40);
      assertThat(okuri.queue("ledger").admin().settings().paused()).isTrue();
      jobs.ack(new Receipt(Files.readString(GOLDEN.resolve("receipt.txt")).strip()));
      okuri.queue("ledger").admin().resume();
      clock.advance(ofHours(3));

      Map<String, List<Job>> drained = new LinkedHashMap<>();
      okuri.queues().forEach(name -> drained.put(name.value(), drain(okuri.queue(name.value()))));

      List<String> lines = new ArrayList<>();
      drained.forEach(
          (name, all) ->
              all.forEach(job -> lines.add(name + " " + job.id() + " " + job.text().strip())));
      assertThat(lines)
          .containsExactlyInAnyOrderElementsOf(Files.readAllLines(GOLDEN.resolve("messages.txt")));
      assertThat(okuri.queues())
          .allMatch(
              name -> okuri.queue(name.value()).admin().settings().format() == (upgraded ? 2 : 1));
      assertThat(drained.get("jobs"))
          .anyMatch(job -> job.attributes().equals(Map.of("tenant", "açme")));
      assertThat(drained.get("jobs-dlq"))
          .map(job -> job.deadLetter().orElseThrow())
          .containsOnly(new DeadLetter(jobs.name(), 1, "no such customer"));
      assertThat(drained.get("ledger").stream().collect(Collectors.groupingBy(Job::group)).values())
          .hasSize(4)
          .allSatisfy(group -> assertThat(group).map(Job::text).isSorted());
    }
  }

  private static List<Job> drain(MessageQueue queue) {
    List<Job> jobs = new CopyOnWriteArrayList<>();
    queue.worker(job -> jobs.add(job)).untilEmpty().run();
    return jobs;
  }
}
