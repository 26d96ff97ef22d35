package io.okuri.engine;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Message;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.Schedule;
import io.okuri.ScheduleStatus;
import io.okuri.Schedules;
import io.okuri.engine.queue.ScheduleOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Recurring jobs, among nodes that die and clocks that are wrong. */
class SchedulesTest {
  private static final Schedule EACH_MINUTE = Schedule.cron("* * * * *");

  private World world = new World();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nodesThatComeAndGoStoreEachTickOnce(boolean coordinated) {
    SplittableRandom random = new SplittableRandom(1);
    List<TestWorker> all = new ArrayList<>();
    Supplier<TestWorker> replica =
        () -> {
          TestNode node =
              coordinated ? world.peer(OkuriOptions.defaults()).join(true) : world.node();
          TestQueue queue = node.create("q", QueueOptions.none().withVisibility(ofSeconds(2)));
          put(queue, Schedule.every(ofSeconds(2)).withOverlap(true));
          all.add(queue.worker(job -> TestWorker.OK).start());
          return all.get(all.size() - 1);
        };
    List<TestWorker> up = new ArrayList<>(Stream.generate(replica).limit(3).toList());
    for (int kill = 0; kill < 30; kill++) {
      world.run(ofMillis(random.nextInt(10_000)));
      up.remove(random.nextInt(3)).queue.node().kill();
      up.add(replica.get());
    }
    world.run(ofSeconds(10));

    Map<Instant, Set<UUID>> runs = new TreeMap<>();
    all.forEach(
        worker ->
            worker.started.forEach(
                run ->
                    runs.computeIfAbsent(run.scheduledFor().orElseThrow(), due -> new HashSet<>())
                        .add(run.id())));
    assertThat(runs.values()).allMatch(ids -> ids.size() == 1);
    assertThat(Duration.between(Collections.min(runs.keySet()), Collections.max(runs.keySet())))
        .isEqualTo(ofSeconds(2L * (runs.size() - 1)))
        .isGreaterThan(ofMinutes(2));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void afterAHundredMissedTicksOneIsMadeUpUnlessTheScheduleSaysNone(boolean catchUp) {
    TestQueue queue = world.node().create("q");
    put(queue, Schedule.cron("@hourly").withOverlap(true).withCatchUp(catchUp));
    world.run(ofHours(100).plusMinutes(30));

    assertThat(dueTimes(queue.receive(200)))
        .isEqualTo(catchUp ? List.of(World.START.plus(ofHours(100))) : List.of());
    assertThat(status(queue).next()).contains(World.START.plus(ofHours(101)));
  }

  @Test
  void aRunIsSkippedWhileTheLastWaitsForARetry() {
    world = new World(World.TINY);
    TestQueue queue = world.node().create("q");
    put(queue, EACH_MINUTE);
    world.run(ofMinutes(1));
    queue.nack(queue.receiveOne(), ofMinutes(10));
    queue.send(40, i -> Message.of("other"));
    queue.receive(40).forEach(other -> queue.nack(other, ofDays(1)));

    TestWorker worker = queue.worker(job -> TestWorker.OK).start();
    world.run(ofSeconds(11 * 60 + 30));

    assertThat(dueTimes(worker.started))
        .containsExactly(World.START.plus(ofMinutes(1)), World.START.plus(ofMinutes(12)));
  }

  @Test
  void storingWhatIsThereWritesNothingAndANewTimeDoesNotFireForThePast() {
    TestQueue queue = world.node().create("q");
    put(queue, Schedule.cron("0 0 1 1 *"));
    world.run(ofDays(10));
    queue.wire().resetCounts();
    put(queue, Schedule.cron("0 0 1 1 *"));
    assertThat(queue.wire().count(Wire.COMMIT)).isZero();

    put(queue, Schedule.cron("@daily"));

    assertThat(queue.receive(1)).isEmpty();
    assertThat(status(queue).next()).contains(World.START.plus(ofDays(11)));
  }

  @Test
  void aPauseOutlivesADeployAndARunNowIgnoresIt() {
    TestQueue queue = world.node().create("q");
    put(queue, EACH_MINUTE);
    assertThat(queue.<Boolean>schedules(all -> all.setPaused("report", true))).isTrue();
    put(queue, Schedule.every(ofMinutes(2)));
    world.run(ofMinutes(5));
    assertThat(queue.receive(1)).isEmpty();

    Optional<UUID> id = queue.schedules(all -> all.runNow("report"));
    ClaimedMessage run = queue.receiveOne();
    assertThat(id).contains(run.id()).isEqualTo(status(queue).lastId());
    assertThat(run.attributes())
        .containsEntry(Schedule.NAME_ATTRIBUTE, "report")
        .containsEntry("kind", "pdf");
    queue.ack(run);

    queue.schedules(all -> all.setPaused("report", false));
    assertThat(queue.receive(1)).isEmpty();
    assertThat(queue.<Boolean>schedules(all -> all.remove("report"))).isTrue();
    assertThat(queue.<Boolean>schedules(all -> all.remove("report"))).isFalse();
    world.run(ofMinutes(5));
    assertThat(queue.receive(1)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {-400 * 24 * 60, -7, 7, 400 * 24 * 60})
  void aWrongClockNeitherSilencesAScheduleNorFiresATickTwice(int minutesOff) {
    TestQueue right = world.node().create("q");
    put(right, EACH_MINUTE.withOverlap(true));
    TestQueue wrong = world.node().withClockOffBy(ofMinutes(minutesOff).plusSeconds(20)).open("q");
    List<TestWorker> both =
        Stream.of(right, wrong).map(queue -> queue.worker(job -> TestWorker.OK).start()).toList();
    world.run(ofMinutes(30));
    both.get(1).stop();
    world.run(ofMinutes(15).plusSeconds(5));

    List<Instant> dues =
        dueTimes(
            both.stream()
                .flatMap(worker -> worker.started.stream())
                .collect(Collectors.toMap(ClaimedMessage::id, run -> run, (a, b) -> a))
                .values());
    assertThat(dues).doesNotHaveDuplicates().hasSizeLessThanOrEqualTo(76);
    assertThat(dues)
        .containsAll(
            IntStream.rangeClosed(2, 45)
                .mapToObj(minute -> World.START.plus(ofMinutes(minute)))
                .toList());
    assertThat(right.wire().count(Wire.COMMIT) + wrong.wire().count(Wire.COMMIT)).isLessThan(400);
  }

  @Test
  void aWorkerWithNoSlotFreeStillFires() {
    TestQueue queue = world.node().create("q");
    queue.send("long");
    queue.worker(job -> TestWorker.Act.succeedAfter(ofHours(1))).start();
    put(queue, EACH_MINUTE.withOverlap(true));

    world.run(ofSeconds(190));

    assertThat(queue.stats().ready()).isEqualTo(3);
  }

  @Test
  void whatCannotBeStoredIsRefusedWithItsCause() {
    TestQueue queue = world.node().create("q");
    for (int i = 0; i < Schedules.MAX_SCHEDULES; i++) {
      String name = "s" + i;
      queue.schedules(all -> all.put(name, EACH_MINUTE, Message.of("")));
    }

    assertThatThrownBy(() -> put(queue, EACH_MINUTE)).hasMessageContaining("too many schedules");
    assertThatThrownBy(() -> queue.schedules(all -> all.put("a b", EACH_MINUTE, Message.of(""))))
        .hasMessageContaining("name");
    assertThatThrownBy(
            () -> queue.schedules(all -> all.put("s0", EACH_MINUTE, Message.of(new byte[20_000]))))
        .hasMessageContaining("16 KiB");
    assertThatThrownBy(
            () -> queue.schedules(all -> all.put("s0", EACH_MINUTE, Message.of("").withGroup("g"))))
        .hasMessageContaining("not a FIFO queue");
    world.run(ofMinutes(1));
    assertThat(queue.drain()).hasSize(Schedules.MAX_SCHEDULES);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWorkerWithNoSlotFreeFiresEachTickWhileItsNodeKeepsSending(boolean coordinated) {
    if (coordinated) {
      world.peer(OkuriOptions.defaults()).join(true);
    }
    TestNode node = coordinated ? world.peer(OkuriOptions.defaults()).join(false) : world.node();
    TestQueue queue = node.create("q", QueueOptions.none());
    queue.send("long");
    queue.worker(job -> TestWorker.Act.succeedAfter(ofMinutes(5))).start().awaitStarted(1);
    put(queue, Schedule.every(ofSeconds(1)).withOverlap(true));

    world.sendSteadily(List.of(queue), 3, ofSeconds(30));

    assertThat(queue.peek().stream().filter(run -> run.scheduledFor().isPresent()).count())
        .isBetween(29L, 32L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noTickIsMissedInARollingRestart(boolean coordinated) {
    SplittableRandom random = new SplittableRandom(1);
    List<TestWorker> all = new ArrayList<>();
    Runnable startReplica =
        () -> {
          TestNode node =
              coordinated ? world.peer(OkuriOptions.defaults()).join(true) : world.node();
          TestQueue queue = node.create("q", QueueOptions.none());
          put(queue, Schedule.every(ofSeconds(2)).withOverlap(true));
          all.add(queue.worker(job -> TestWorker.OK).start());
        };
    for (int i = 0; i < 3; i++) {
      startReplica.run();
    }
    for (int oldest = 0; oldest < 30; oldest++) {
      world.run(ofMillis(5_000 + random.nextInt(10_000)));
      all.get(oldest).queue.node().close();
      world.run(ofSeconds(10));
      startReplica.run();
    }

    List<Instant> due =
        all.stream().flatMap(one -> dueTimes(one.started).stream()).sorted().toList();
    assertThat(due)
        .isEqualTo(Stream.iterate(due.get(0), t -> t.plusSeconds(2)).limit(due.size()).toList());
  }

  private static void put(TestQueue queue, Schedule schedule) {
    queue.schedules(
        all -> all.put("report", schedule, Message.of("run").withAttribute("kind", "pdf")));
  }

  private static ScheduleStatus status(TestQueue queue) {
    return queue.schedules(ScheduleOperations::list).get(0);
  }

  private static List<Instant> dueTimes(Collection<ClaimedMessage> runs) {
    return runs.stream().map(run -> run.scheduledFor().orElseThrow()).toList();
  }
}
