package io.okuri.engine.golden;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.okuri.DeadLetter;
import io.okuri.Delivery;
import io.okuri.Job;
import io.okuri.JobStatus;
import io.okuri.JobStatus.State;
import io.okuri.Message;
import io.okuri.MessageFilter;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.QueueSettings;
import io.okuri.QueueStats.Totals;
import io.okuri.QueuedMessage;
import io.okuri.Rate;
import io.okuri.Receipt;
import io.okuri.ReceiveOptions;
import io.okuri.Schedule;
import io.okuri.ScheduleStatus;
import io.okuri.engine.world.World;
import io.okuri.local.ManualClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What was stored in each version of the format opens whole, through the public API. */
@Timeout(120)
class GoldenBucketTest {
  private static final Path GOLDEN = Path.of("src/test/golden");
  private static final List<String> FIRST_QUEUES =
      List.of("jobs", "jobs-dlq", "later", "ledger", "retries", "ring");
  private static final List<String> QUEUES_ADDED_IN_FORMAT_2 =
      List.of(
          "coordinated",
          "expiring",
          "finished",
          "finished-dlq",
          "groups",
          "limited",
          "moving",
          "repaired",
          "scattered",
          "scheduled",
          "sorted",
          "tenants",
          "unfinished",
          "upgraded");

  /** Just after the last commit to the bucket of format 2. */
  private static final Instant FILLED = World.START.plus(ofMinutes(3));

  private final ManualClock clock = new ManualClock(World.START.plusSeconds(30));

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

  @ParameterizedTest(name = "format {0}, upgraded first: {1}")
  @CsvSource({"1, false", "1, true", "2, false"})
  void itOpensAndDrains(int format, boolean upgraded) throws IOException {
    Path golden = GOLDEN.resolve(Integer.toString(format));
    List<String> queues = new ArrayList<>(FIRST_QUEUES);
    if (format >= 2) {
      queues.addAll(QUEUES_ADDED_IN_FORMAT_2);
    }

    try (Okuri okuri = open(format)) {
      assertThat(okuri.queues())
          .map(QueueName::value)
          .containsExactlyInAnyOrderElementsOf(queues)
          .allSatisfy(name -> assertThat(okuri.queue(name).admin().check().damage()).isEmpty());
      if (upgraded) {
        okuri.queues().forEach(name -> okuri.queue(name.value()).admin().upgrade());
      }
      assertThat(okuri.openOrCreate("dying").stats().isEmpty()).isTrue();
      MessageQueue jobs = okuri.queue("jobs");
      assertThat(jobs.admin().settings().tags()).containsEntry("team", "billing");
      assertThat(jobs.send(Message.of("again").withDedupKey("keyed2")).repeat()).isTrue();
      assertThat(okuri.queue("later").stats().delayed()).isEqualTo(40);
      assertThat(okuri.queue("ledger").admin().settings().paused()).isTrue();
      jobs.ack(new Receipt(Files.readString(golden.resolve("receipt.txt")).strip()));
      okuri.queue("ledger").admin().resume();
      clock.advance(ofHours(3));

      Map<String, List<Job>> drained = drainAll(okuri);

      List<String> lines = new ArrayList<>();
      drained.forEach(
          (name, all) ->
              all.forEach(job -> lines.add(name + " " + job.id() + " " + job.text().strip())));
      assertThat(lines)
          .containsExactlyInAnyOrderElementsOf(Files.readAllLines(golden.resolve("messages.txt")));
      assertThat(queues)
          .allMatch(
              name -> okuri.queue(name).admin().settings().format() == (upgraded ? 2 : format));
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

  @Test
  void tenantsPrioritiesAndGroupsKeepTheirMessagesAndTakeMore() throws IOException {
    try (Okuri okuri = openFormat2()) {
      MessageQueue tenants = okuri.queue("tenants");
      tenants.send(Message.of("acme26").withTenant("açme"));

      assertThat(tenants.peek(MessageFilter.all().withTenant("açme")))
          .map(QueuedMessage::text)
          .containsExactlyElementsOf(IntStream.range(0, 27).mapToObj(i -> "acme" + i).toList());
      assertThat(tenants.peek(MessageFilter.all()).filter(message -> message.priority() != 3))
          .extracting(QueuedMessage::text, QueuedMessage::priority)
          .containsExactlyInAnyOrder(tuple("high0", 1), tuple("high1", 1), tuple("low", 5));
      assertThat(tenants.stats().inFlight()).isEqualTo(5);

      MessageQueue groups = okuri.queue("groups");
      groups.send(Message.of("big30").withGroup("big"));
      assertThat(groups.receive(ReceiveOptions.upTo(20)))
          .hasSize(8)
          .allMatch(message -> message.text().startsWith("vast"));
      clock.advance(ofHours(2));
      assertThat(drain(groups))
          .filteredOn(job -> job.text().startsWith("big"))
          .isSortedAccordingTo(Comparator.comparingLong(job -> job.sequence().orElseThrow()))
          .map(Job::text)
          .hasSize(10)
          .isSorted();
    }
  }

  @Test
  void theHoldBackAndTheRateStillApply() throws IOException {
    try (Okuri okuri = openFormat2()) {
      MessageQueue limited = okuri.queue("limited");
      assertThat(limited.admin().settings())
          .returns(OptionalInt.of(7), QueueSettings::maxInFlight)
          .returns(OptionalInt.of(6), QueueSettings::maxInFlightPerTenant)
          .returns(Optional.of(Rate.perHour(5)), QueueSettings::rate);
      limited.sendAll(Collections.nCopies(3, Message.of("more")));

      assertThat(limited.receive(ReceiveOptions.upTo(10))).isEmpty();
      clock.advance(ofMinutes(20));
      assertThat(limited.receive(ReceiveOptions.upTo(10))).as("five, less three before").hasSize(2);
    }
  }

  @Test
  void messagesExpireByTheirOwnTimeOrTheQueues() throws IOException {
    try (Okuri okuri = openFormat2()) {
      MessageQueue expiring = okuri.queue("expiring");
      assertThat(expiring.admin().settings())
          .returns(Optional.of(ofDays(1)), QueueSettings::expireAfter)
          .returns(true, QueueSettings::dropExpired);

      assertThat(job(expiring, "expired").state()).isEqualTo(State.EXPIRED);
      assertThat(expiring.peek(MessageFilter.all()))
          .extracting(
              QueuedMessage::text,
              message ->
                  Duration.between(message.sentAt(), message.expiresAt().orElseThrow()).toHours())
          .containsExactlyInAnyOrder(
              tuple("own expiry", 1L), tuple("default expiry", 24L), tuple("delayed expiry", 26L));
      clock.advance(ofHours(25));
      assertThat(expiring.receive(ReceiveOptions.upTo(10)))
          .map(Delivery::text)
          .containsExactly("delayed expiry");
    }
  }

  @Test
  void finishedJobsKeepTheirRecordsThroughNewOnesAndASweep() throws IOException {
    try (Okuri okuri = openFormat2()) {
      MessageQueue finished = okuri.queue("finished");
      UUID added = finished.send(Message.of("added")).id();
      finished.ackWithResult(
          finished.receive(Duration.ZERO).orElseThrow().receipt(), "44".getBytes(UTF_8));
      finished.admin().gc();

      assertThat(finished.admin().settings().keep()).contains(ofDays(7));
      assertThat(finished.job(added).orElseThrow().resultText()).contains("44");
      assertThat(job(finished, "spilled inline").resultText()).contains("42");
      assertThat(job(finished, "spilled upload").resultText()).contains("long ".repeat(40));
      assertThat(job(finished, "recent inline").resultText()).contains("43");
      assertThat(job(finished, "recent upload").resultText()).contains("wide ".repeat(40));
      assertThat(job(finished, "redriven").state()).isEqualTo(State.SUCCEEDED);
      assertThat(job(finished, "cancelled").state()).isEqualTo(State.CANCELLED);
      assertThat(job(finished, "failed1"))
          .returns(State.FAILED, JobStatus::state)
          .returns(Optional.of("no such customer"), JobStatus::error);
      assertThat(job(finished, "moved"))
          .returns(State.SUCCEEDED, JobStatus::state)
          .returns(new QueueName("sorted"), JobStatus::queue);
      assertThat(finished.stats().totals().orElseThrow())
          .extracting(Totals::sent, Totals::acked, Totals::failedAttempts, Totals::deadLettered)
          .containsExactly(15L, 10L, 3L, 3L);
    }
  }

  @Test
  void unfinishedJobsKeepTheirErrorsProgressAndCancellation() throws IOException {
    try (Okuri okuri = openFormat2()) {
      MessageQueue unfinished = okuri.queue("unfinished");

      assertThat(job(unfinished, "relocated1").error()).contains("no route");
      assertThat(job(unfinished, "retrying"))
          .returns(State.RETRYING, JobStatus::state)
          .returns(Optional.of("timed out"), JobStatus::error);
      assertThat(job(unfinished, "running"))
          .returns(State.RUNNING, JobStatus::state)
          .returns(OptionalInt.of(40), JobStatus::progress)
          .returns(Optional.of("page 2 of 5"), JobStatus::progressNote);
      assertThat(job(unfinished, "cancelling").isCancelling()).isTrue();
      clock.advance(ofHours(3));
      assertThat(unfinished.receive(ReceiveOptions.upTo(20))).hasSize(11);
      assertThat(job(unfinished, "cancelling").state()).isEqualTo(State.CANCELLED);
    }
  }

  @Test
  void schedulesAreListedAndGoOnFiring() throws IOException {
    try (Okuri okuri = openFormat2()) {
      MessageQueue scheduled = okuri.queue("scheduled");
      Instant night = Instant.parse("2030-01-01T17:30:00Z");

      assertThat(scheduled.schedules().list())
          .extracting(
              ScheduleStatus::name,
              ScheduleStatus::schedule,
              ScheduleStatus::paused,
              ScheduleStatus::lastId)
          .containsExactly(
              tuple(
                  "nightly",
                  Schedule.cron("30 2 * * *").withZone(ZoneId.of("Asia/Tokyo")),
                  false,
                  Optional.empty()),
              tuple(
                  "often",
                  Schedule.every(ofSeconds(2)).withOverlap(true).withCatchUp(false),
                  true,
                  Optional.of(idOf("tick"))));
      clock.advance(Duration.between(FILLED, night));
      assertThat(scheduled.receive(ReceiveOptions.upTo(10)))
          .singleElement()
          .returns("report", Delivery::text)
          .returns("pdf", run -> run.attributes().get("kind"))
          .returns(Optional.of("globex"), Delivery::tenant)
          .returns(2, Delivery::priority)
          .returns(Optional.of(night), Delivery::scheduledFor);
      scheduled.schedules().runNow("nightly");
      assertThat(scheduled.peek())
          .map(QueuedMessage::expiresAt)
          .containsExactly(Optional.of(night.plus(ofDays(2))));
    }
  }

  private Okuri openFormat2() throws IOException {
    clock.advance(Duration.between(clock.instant(), FILLED));
    return open(2);
  }

  private Okuri open(int format) throws IOException {
    Path bucket = GOLDEN.resolve(format + "/bucket");
    try (Stream<Path> files = Files.walk(bucket)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path target = copy.resolve(bucket.relativize(file));
        Files.createDirectories(target.getParent());
        Files.copy(file, target);
      }
    }
    return Okuri.open(copy.toString(), OkuriOptions.defaults().withClock(clock));
  }

  private static JobStatus job(MessageQueue queue, String body) throws IOException {
    return queue.job(idOf(body)).orElseThrow();
  }

  private static UUID idOf(String body) throws IOException {
    return Files.readAllLines(GOLDEN.resolve("2/ids.txt")).stream()
        .map(line -> line.split(" ", 2))
        .filter(fields -> fields[1].equals(body))
        .map(fields -> UUID.fromString(fields[0]))
        .findAny()
        .orElseThrow();
  }

  /** Drains side by side, but the targets of unfinished moves after their sources. */
  private static Map<String, List<Job>> drainAll(Okuri okuri) {
    Map<Boolean, List<String>> isTarget =
        okuri.queues().stream()
            .map(QueueName::value)
            .collect(Collectors.partitioningBy(Set.of("jobs-dlq", "sorted")::contains));
    Map<String, List<Job>> drained = new LinkedHashMap<>();
    for (List<String> names : List.of(isTarget.get(false), isTarget.get(true))) {
      Map<String, CompletableFuture<List<Job>>> drains = new LinkedHashMap<>();
      for (String name : names) {
        drains.put(
            name,
            CompletableFuture.supplyAsync(
                () -> drain(okuri.queue(name)), task -> new Thread(task).start()));
      }
      drains.forEach((name, drain) -> drained.put(name, drain.join()));
    }
    return drained;
  }

  private static List<Job> drain(MessageQueue queue) {
    List<Job> jobs = new CopyOnWriteArrayList<>();
    queue.worker(job -> jobs.add(job)).untilEmpty().run();
    return jobs;
  }
}
