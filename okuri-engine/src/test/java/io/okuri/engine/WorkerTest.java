package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.labels;
import static io.okuri.engine.world.TestQueue.numbered;
import static io.okuri.engine.world.TestWorker.OK;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.DeadLetter;
import io.okuri.Message;
import io.okuri.PermanentFailureException;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.QueueStats;
import io.okuri.QueuedMessage;
import io.okuri.ReceiveOptions;
import io.okuri.RetryLaterException;
import io.okuri.UnknownOutcomeException;
import io.okuri.UnsupportedFormatException;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.worker.WorkerSettings.Until;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.TestWorker.Act;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Workers, in virtual time. The visibility timeout is 30 seconds. */
class WorkerTest {
  private final World world = new World();
  private final TestQueue queue = world.node().create("q");

  @Test
  void aFailureIsRetriedWithGrowingJitteredWaitsUpToTheCapAndThenDeadLettered() {
    UUID id = queue.send(Message.of("bad")).id();
    List<Duration> times = new ArrayList<>();

    worker(
            m -> {
              times.add(world.elapsed());
              return Act.fail(new IOException("no route"));
            })
        .backoff(ofSeconds(20), ofSeconds(160))
        .runUntil(Until.EMPTY);

    assertThat(times).hasSize(10);
    Set<Long> cappedWaits = new HashSet<>();
    for (int i = 1; i < times.size(); i++) {
      long full = Math.min(20L << (i - 1), 160);
      long waited = times.get(i).minus(times.get(i - 1)).toSeconds();
      assertThat(waited).isBetween(full / 2, full + 2);
      cappedWaits.add(full == 160 ? waited / 5 : -1);
    }
    assertThat(cappedWaits).hasSizeGreaterThan(2);
    QueuedMessage dead = world.node().open("q-dlq").peek().get(0);
    assertThat(dead.id()).isEqualTo(id);
    assertThat(dead.deadLetter())
        .contains(new DeadLetter(new QueueName("q"), 10, "java.io.IOException: no route"));
  }

  @Test
  void laterSpendsNoAttemptAndPermanentSpendsThemAll() {
    queue.send("job");
    int[] calls = {0};

    TestWorker worker =
        worker(
                m ->
                    Act.fail(
                        calls[0]++ < 15
                            ? new RetryLaterException(ofSeconds(5))
                            : new PermanentFailureException("no such customer")))
            .runUntil(Until.EMPTY);

    assertThat(worker.started).hasSize(16).allMatch(m -> m.attempt() == 1);
    assertThat(world.node().open("q-dlq").peek().get(0).deadLetter())
        .contains(new DeadLetter(new QueueName("q"), 1, "no such customer"));
  }

  @Test
  void aJobPastItsMaximumRunTimeIsCancelledAndRetriedAndSoonLosesItsSlot() {
    queue.send("hangs");
    TestWorker worker = worker(m -> Act.succeedAfter(ofHours(1))).maxRunTime(ofMinutes(2)).start();

    world.run(ofSeconds(140));
    assertThat(labels(worker.cancelled)).containsExactly("hangs");
    assertThat(worker.started).hasSize(1);

    world.run(ofSeconds(20));
    assertThat(worker.started).extracting(ClaimedMessage::attempt).containsExactly(1, 2);
  }

  @Test
  void withOneAttemptAllowedACrashCostsOnlyWhatWasRunning() {
    queue.configure(QueueOptions.none().withMaxAttempts(1));
    queue.send(numbered(1000));
    TestWorker worker = worker(m -> OK).concurrency(4).start();
    worker.awaitStarted(200);
    worker.queue.node().kill();
    world.run(ofMinutes(1));

    assertThat(queue.drain()).hasSizeGreaterThanOrEqualTo(1000 - worker.started.size() - 4);
  }

  @Test
  void thousandsOfMessagesThatWereLeftByTwoCrashesDrainInSeconds() {
    queue.send(numbered(5000));
    for (int crash = 0; crash < 2; crash++) {
      assertThat(queue.receive(5000)).hasSize(5000);
      world.run(ofMinutes(1));
    }

    worker(m -> OK).concurrency(16).start();
    world.run(ofSeconds(20));

    assertThat(queue.stats()).isEqualTo(new QueueStats(0, 0, 0, 0, Optional.empty()));
  }

  @Test
  void aFailureThatCannotDescribeItselfIsStillRetried() {
    queue.send("job");
    RuntimeException mute =
        new RuntimeException() {
          @Override
          public String getMessage() {
            throw new IllegalStateException();
          }
        };

    assertThat(worker(m -> Act.fail(mute)).runUntil(Until.EMPTY).started).hasSize(10);
  }

  @Test
  void aShutdownFlushesAcksAndGivesBackTheRestWithNoAttemptSpent() {
    queue.send(numbered(2000));
    TestWorker worker =
        worker(m -> m.text().equals("m300") ? Act.succeedAfter(ofHours(1)) : OK)
            .concurrency(2)
            .start();
    worker.awaitStarted(400);
    assertThat(world.manifest("q", 0).state().log().fresh().size()).isLessThan(1500);

    worker.stop();

    assertThat(labels(worker.cancelled)).containsExactly("m300");
    world.run(ofSeconds(1));
    List<ClaimedMessage> left = queue.receive(2000);
    assertThat(left).hasSize(2000 - worker.started.size() + 1);
    assertThat(left).allMatch(m -> m.attempt() == 1);
    assertThat(worker.queue.node().faults)
        .singleElement()
        .asString()
        .contains("shutdown timeout of 25s", "no attempt spent: 1");
  }

  @Test
  void closingTheNodeStopsItsWorkersGracefully() {
    queue.send("job");
    TestWorker worker = worker(m -> Act.succeedAfter(ofSeconds(10))).start();
    worker.awaitStarted(1);

    worker.queue.node().close();

    assertThat(worker.stopped()).isCompleted();
    assertThat(queue.stats().isEmpty()).isTrue();
  }

  @Test
  void aSlowWorkerClaimsNoMoreThanItRuns() {
    queue.send(numbered(100));
    worker(m -> Act.succeedAfter(ofSeconds(10))).concurrency(3).start();

    world.run(ofSeconds(45));

    assertThat(queue.stats().inFlight()).isEqualTo(3);
  }

  @Test
  void aQuickWorkerThatTurnsSlowGivesBackWhatItHadFetched() {
    queue.send(numbered(2000));
    worker(m -> m.text().equals("m500") ? Act.succeedAfter(ofHours(1)) : OK)
        .start()
        .awaitStarted(501);

    world.run(ofSeconds(4));

    assertThat(queue.stats().inFlight()).isEqualTo(1);
    assertThat(queue.receive(2000)).hasSize(1499).allMatch(m -> m.attempt() == 1);
  }

  @Test
  void itRidesOutAnOutageAndAcksWhatItFinishedDuringIt() {
    queue.send("before");
    TestWorker worker = worker(m -> Act.succeedAfter(ofSeconds(5))).start();
    worker.awaitStarted(1);
    Wire.Trap outage = worker.queue.wire().always(Wire.ANY, RequestFault.REQUEST_LOST);
    queue.send("during");
    world.run(ofMinutes(10));

    outage.release();
    world.run(ofMinutes(1));

    assertThat(labels(worker.started)).contains("during");
    assertThat(queue.stats().isEmpty()).isTrue();
    assertThat(worker.stopped()).isNotDone();
    assertThat(worker.queue.node().faults).isNotEmpty();
  }

  @Test
  void aStopDuringAnOutageEndsAndSaysThatAcksMayBeLost() {
    queue.send("job");
    TestWorker worker = worker(m -> Act.succeedAfter(ofSeconds(5))).start();
    worker.awaitStarted(1);
    worker.queue.wire().always(Wire.ANY, RequestFault.REQUEST_LOST);

    assertThatThrownBy(worker::stop)
        .isInstanceOf(UnknownOutcomeException.class)
        .hasMessageContaining("unsettled");
  }

  @Test
  void itStopsWhenItsQueueIsDeleted() {
    TestWorker worker = worker(m -> OK).start();

    queue.delete();

    assertThatThrownBy(() -> world.await(worker.stopped()))
        .isInstanceOf(QueueNotFoundException.class);
    assertThat(worker.queue.node().faults)
        .anyMatch(fault -> fault.getMessage().contains("has stopped"));
  }

  @Test
  void untilIdleLeavesWhatIsDelayedAndUntilEmptyWaitsForIt() {
    queue.send("now");
    queue.send(Message.of("later").withDelay(ofMinutes(10)));

    assertThat(labels(worker(m -> OK).runUntil(Until.IDLE).started)).containsExactly("now");
    assertThat(labels(worker(m -> OK).runUntil(Until.EMPTY).started)).containsExactly("later");
  }

  @Test
  void aBatchHandlerGetsFullBatchesAndALastAttemptAlone() {
    queue.configure(QueueOptions.none().withMaxAttempts(2));
    queue.send(numbered(30));

    TestWorker worker =
        worker(m -> m.attempt() == 1 ? Act.fail(new IOException()) : OK)
            .batch(10)
            .backoff(ofSeconds(10), ofSeconds(10))
            .runUntil(Until.EMPTY);

    assertThat(worker.batchSizes.subList(0, 3)).containsOnly(10);
    assertThat(worker.batchSizes.subList(3, 33)).containsOnly(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 10})
  void aMessageThatKillsEveryProcessIsTheOnlyOneDeadLettered(int maxAttempts) {
    queue.configure(QueueOptions.none().withMaxAttempts(maxAttempts));
    queue.send(numbered(200));

    assertOnlyTheKillerIsDeadLettered("m50", 200, maxAttempts);
  }

  private void assertOnlyTheKillerIsDeadLettered(String killer, int count, int maxAttempts) {
    Set<String> done = new HashSet<>();

    while (!queue.stats().isEmpty()) {
      TestQueue doomed = world.node().open("q");
      doomed
          .worker(
              m -> {
                if (m.text().equals(killer)) {
                  doomed.node().kill();
                }
                done.add(m.text());
                return Act.succeedAfter(ofMillis(20));
              })
          .concurrency(8)
          .start();
      world.run(ofMinutes(2));
      doomed.node().kill();
    }

    assertThat(done).hasSize(count);
    assertThat(world.node().open("q-dlq").peek())
        .singleElement()
        .satisfies(
            dead -> {
              assertThat(dead.text()).isEqualTo(killer);
              assertThat(dead.deadLetter().orElseThrow().attempts()).isEqualTo(maxAttempts);
              assertThat(dead.deadLetter().orElseThrow().error()).contains("expired");
            });
  }

  @ParameterizedTest
  @CsvSource({"2000, false", "20000, false", "2000, true"})
  void messagesThatHaveExpiredFiveTimesDrainInSeconds(int count, boolean fifo) {
    TestQueue backlog = world.node().create("backlog", QueueOptions.none().withFifo(fifo));
    world.await(
        Futures.each(
            numbered(count),
            body -> backlog.startSend(fifo ? Message.of(body).withGroup(body) : Message.of(body))));
    expire(backlog, 5);
    TestQueue healthy = world.node().open("backlog");

    TestWorker worker = healthy.worker(m -> OK).concurrency(64).start();
    world.run(ofSeconds(20));

    assertThat(worker.started).hasSize(count).allMatch(m -> m.attempt() == 6);
    assertThat(healthy.wire().count(Wire.COMMIT)).isLessThan(100);
  }

  @Test
  void plainReceivesGetFullBatchesAgainOnceTheyAck() {
    queue.send(numbered(200));
    expire(queue, 5);
    List<Integer> sizes = new ArrayList<>();

    while (sizes.size() < 6) {
      List<ClaimedMessage> some = queue.receive(10);
      sizes.add(some.size());
      queue.settle(some, new Settle.Ack());
    }

    assertThat(sizes).containsExactly(1, 2, 4, 8, 10, 10);
  }

  @Test
  void aMessageThatKillsEveryProcessIsStillAloneAmongTheSurvivorsOfAnOutage() {
    queue.send(numbered(500));
    expire(queue, 5);

    assertOnlyTheKillerIsDeadLettered("m400", 500, 10);
  }

  @Test
  void aWorkerDoesNotTakeItsOwnJobOverAfterAnOutage() {
    queue.send("long");
    TestWorker worker = worker(m -> Act.succeedAfter(ofMinutes(5))).concurrency(2).start();
    worker.awaitStarted(1);
    Wire.Trap leases =
        worker
            .queue
            .wire()
            .always(
                request -> request.key().endsWith(".lease") && request.verb() == StorePort.Verb.PUT,
                RequestFault.THROTTLED);
    world.run(ofMinutes(3));
    leases.release();
    world.run(ofMinutes(3));

    assertThat(worker.started).hasSize(1);
    assertThat(worker.cancelled).isEmpty();
    assertThat(queue.stats().isEmpty()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void itStopsAtANewerFormatAndRenewsNoMore(int concurrency) {
    queue.send("long");
    TestWorker worker = worker(m -> Act.succeedAfter(ofHours(1))).concurrency(concurrency).start();
    worker.awaitStarted(1);

    world.overwrite("manifests/q/0.0", World.newerManifest());
    world.run(ofMinutes(1));

    assertThat(worker.stopped()).isCompletedExceptionally();
    assertThatThrownBy(worker.stopped()::join).hasCauseInstanceOf(UnsupportedFormatException.class);
    assertThat(labels(worker.cancelled)).containsExactly("long");
    assertThat(world.keys("data/")).isEmpty();
  }

  @Test
  void prefetchIsBoundedInBytesThoughSmallMessagesCameFirst() {
    queue.send(Collections.nCopies(50_000, "x"));
    queue.send(Collections.nCopies(150, " ".repeat(1 << 20)));
    TestWorker worker =
        worker(
                m ->
                    m.size() < 100
                        ? Act.succeedAfter(ofNanos(1000))
                        : Act.succeedAfter(ofSeconds(10)))
            .concurrency(4)
            .start();

    long most = 0;
    for (int tick = 0; tick < 200; tick++) {
      world.run(ofMillis(50));
      most =
          Math.max(
              most,
              world
                  .manifest("q", 0)
                  .state()
                  .held(Lane.emptyLog().id(), hold -> hold.status() instanceof Hold.Claimed)
                  .from(50_000)
                  .size());
    }

    assertThat(worker.started).hasSizeGreaterThan(50_000);
    assertThat(most).isBetween(4L, 4L + 32);
  }

  /** Receives everything without acking it, so many times. */
  private void expire(TestQueue backlog, int times) {
    ReceiveOptions all = ReceiveOptions.upTo(10_000).withVisibility(ofMinutes(30));
    for (int time = 0; time < times; time++) {
      int received;
      do {
        received =
            world.await(Futures.each(numbered(32), n -> backlog.startReceive(all))).stream()
                .mapToInt(List::size)
                .sum();
      } while (received > 0);
      world.run(ofMinutes(30));
    }
  }

  private TestWorker worker(Function<ClaimedMessage, Act> script) {
    return world.node().open("q").worker(script);
  }
}
