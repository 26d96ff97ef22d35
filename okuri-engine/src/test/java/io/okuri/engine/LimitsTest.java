package io.okuri.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Message;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.Rate;
import io.okuri.RetryLaterException;
import io.okuri.Settlement;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Limits that hold across nodes. */
class LimitsTest {
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final World world = new World();
  private final TestQueue queue = world.node().create("q");

  @Test
  void messagesOverTheLimitInFlightStayReadyAndSpendNoAttempt() {
    queue.send(20, i -> Message.of("m").withPriority(1 + i % 5));
    queue.configure(QueueOptions.none().withMaxInFlight(5));
    TestQueue other = world.node().open("q");

    List<ClaimedMessage> held = queue.receive(3);
    assertThat(other.receive(10)).hasSize(2);
    assertThat(other.receive(10)).isEmpty();
    assertThat(queue.status().get("in-flight limit")).contains("5 in flight", "15 messages");
    queue.ack(held.get(0));
    assertThat(other.receive(10)).hasSize(1);
    queue.configure(QueueOptions.none().withUnlimitedInFlight());

    assertThat(other.receive(20)).hasSize(14).allMatch(message -> message.attempt() == 1);
  }

  /** With 300, most tenants share a lane. */
  @ParameterizedTest
  @ValueSource(ints = {3, 300})
  void aTenantAtItsLimitHoldsUpNoOtherAndADeadNodesShareComesBack(int tenants) {
    queue.configure(QueueOptions.none().withMaxInFlightPerTenant(2));
    queue.send(5 * tenants, i -> Message.of("m").withTenant("t" + i / 5));
    TestQueue doomed = world.node().open("q");

    assertThat(countByTenant(doomed.receive(2000)))
        .hasSize(tenants)
        .allSatisfy((tenant, count) -> assertThat(count).isEqualTo(2));
    doomed.node().kill();
    assertThat(queue.receive(2000)).isEmpty();
    assertThat(queue.status().get("tenant limit")).contains("2 in flight for each tenant");
    world.run(Duration.ofSeconds(31));

    assertThat(countByTenant(queue.receive(2000)))
        .hasSize(tenants)
        .allSatisfy((tenant, count) -> assertThat(count).isEqualTo(2));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eightWorkersKeepToOneRate(boolean coordinated) {
    queue.configure(QueueOptions.none().withRate(Rate.perSecond(50)));
    queue.send(5000, i -> Message.of("m"));
    List<TestWorker> workers = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      TestNode node = coordinated ? world.peer(OkuriOptions.defaults()).join(true) : world.node();
      workers.add(
          node.open("q")
              .worker(job -> TestWorker.Act.succeedAfter(Duration.ofMillis(50)))
              .concurrency(4)
              .start());
    }
    IntSupplier started = () -> workers.stream().mapToInt(worker -> worker.started.size()).sum();
    world.run(Duration.ofSeconds(5));
    int before = started.getAsInt();

    world.run(Duration.ofSeconds(60));

    assertThat(started.getAsInt() - before).isBetween(45 * 60, 50 * 61);
    assertThat(workers)
        .allSatisfy(worker -> assertThat(worker.started).allMatch(job -> job.attempt() == 1));
    assertThat(queue.status().get("rate limit")).contains("50/s");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 30, 3600, -3600, 400_000_000})
  void twoClocksThatDifferNeitherRefillARateNorStopIt(long offsetSeconds) {
    queue.configure(QueueOptions.none().withRate(Rate.perSecond(10)));
    queue.send(3000, i -> Message.of("m"));
    TestQueue wrong = world.node().withClockOffBy(Duration.ofSeconds(offsetSeconds)).open("q");

    assertThat(takeFor(30, List.of(queue, wrong))).isBetween(200, 340);
    assertThat(takeFor(30, List.of(queue))).isBetween(200, 310);
  }

  @Test
  void threeClocksDoNotKeepOvertakingEachOther() {
    queue.configure(QueueOptions.none().withRate(Rate.perSecond(10)));
    queue.send(3000, i -> Message.of("m"));
    List<TestQueue> nodes =
        Stream.of(0, 5, -3600)
            .map(offset -> world.node().withClockOffBy(Duration.ofSeconds(offset)).open("q"))
            .toList();

    assertThat(takeFor(30, nodes)).isBetween(200, 350);
  }

  @Test
  void shortLivedReceiversGoOnAfterAStampFromTheFuture() {
    queue.configure(QueueOptions.none().withRate(Rate.perSecond(1)));
    queue.send(10, i -> Message.of("m"));
    world.node().withClockOffBy(Duration.ofDays(1)).open("q").receiveOne();
    assertThat(world.node().open("q").receive(1)).isEmpty();

    for (int i = 0; i < 3; i++) {
      world.run(Duration.ofSeconds(2));
      assertThat(world.node().open("q").receive(5)).hasSize(1);
    }
  }

  @Test
  void anExpiredClaimWhosePlaceWasGivenAwayCannotBeExtended() {
    queue.configure(QueueOptions.none().withMaxInFlightPerTenant(1));
    queue.send(Message.of("old").withTenant("t"));
    ClaimedMessage old = queue.receiveOne();
    world.run(Duration.ofSeconds(31));
    queue.send(Message.of("urgent").withTenant("t").withPriority(1));

    assertThat(queue.receiveOne().text()).isEqualTo("urgent");
    assertThat(queue.extend(old, Duration.ofHours(1))).isEqualTo(Settlement.STALE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aClaimThatWasHiddenForNoTimeIsFencedLikeAnExpiredOne(boolean byExtension) {
    Duration visibility = byExtension ? SECOND : Duration.ZERO;
    queue.configure(QueueOptions.none().withMaxInFlight(1).withVisibility(visibility));
    queue.send(Message.of("old"));
    ClaimedMessage old = queue.receiveOne();
    if (byExtension) {
      assertThat(queue.extend(old, Duration.ZERO)).isEqualTo(Settlement.APPLIED);
    }
    queue.send(Message.of("urgent").withPriority(1));

    assertThat(queue.receiveOne().text()).isEqualTo("urgent");
    assertThat(queue.extend(old, Duration.ofHours(1))).isEqualTo(Settlement.STALE);
  }

  @Test
  void aWorkerThatIsBusyWithAnotherQueueTakesNoPlaceUnderALimit() {
    TestQueue slow = queue.node().create("slow");
    queue.configure(QueueOptions.none().withMaxInFlight(1));
    TestWorker worker =
        queue
            .worker(job -> TestWorker.Act.succeedAfter(Duration.ofHours(1)))
            .alsoOn(slow, 1)
            .start();
    slow.send("m");
    worker.awaitStarted(1);

    queue.send("m");
    world.run(Duration.ofMillis(500));

    assertThat(queue.stats().inFlight()).isZero();
  }

  @Test
  void aHandlerHoldsEveryNodeBackAndSpendsNoAttempt() {
    queue.send(100, i -> Message.of("m"));
    Duration until = world.elapsed().plusSeconds(20);
    TestWorker worker =
        queue
            .worker(
                job ->
                    world.elapsed().compareTo(until) < 0
                        ? TestWorker.Act.fail(
                            RetryLaterException.forWholeQueue(Duration.ofSeconds(20)))
                        : TestWorker.OK)
            .start();
    world.run(Duration.ofSeconds(5));

    assertThat(world.node().open("q").receive(10)).isEmpty();
    assertThat(queue.status()).containsKey("held back");
    assertThat(worker.started).hasSize(1);
    worker.awaitStarted(101);
    assertThat(worker.started).allMatch(job -> job.attempt() == 1);
  }

  @Test
  void aResumeEndsAHoldBackAndAShorterOneDoesNot() {
    queue.send("m");
    queue.operate(admin -> admin.holdBack(Duration.ofHours(1)));
    queue.operate(admin -> admin.holdBack(SECOND));
    world.run(Duration.ofSeconds(5));
    assertThat(queue.receive(1)).isEmpty();
    assertThat(queue.stats().heldBackFor().orElseThrow()).isGreaterThan(Duration.ofMinutes(59));

    queue.setPaused(false);

    assertThat(queue.receive(1)).hasSize(1);
  }

  @Test
  void aLimitThatCannotBeKeptIsRefusedWithTheReason() {
    QueueOptions limit = QueueOptions.none().withMaxInFlight(1);
    TestNode node = queue.node();

    assertThatThrownBy(() -> limit.withMaxInFlight(0)).hasMessageContaining("maximum in flight");
    assertThatThrownBy(() -> Rate.parse("0/s")).hasMessageContaining("rate");
    assertThatThrownBy(() -> Message.of("m").withPriority(6)).hasMessageContaining("priority");
    assertThatThrownBy(() -> Message.of("m").withTenant("x".repeat(257)))
        .hasMessageContaining("tenant");
    assertThatThrownBy(() -> node.create("a", limit.withShards(2)))
        .hasMessageContaining("one shard");
    assertThatThrownBy(() -> node.create("b", QueueOptions.none().withShards(2)).configure(limit))
        .hasMessageContaining("one shard");
    assertThatThrownBy(() -> node.create("c", limit.withFifo(true).withMaxInFlightPerTenant(1)))
        .hasMessageContaining("FIFO");
    assertThatThrownBy(() -> node.create("d", QueueOptions.none().withFormat(1)).configure(limit))
        .hasMessageContaining("okuri upgrade d");
  }

  /** Has the queues receive and ack in turn for so many seconds, and counts the messages. */
  private int takeFor(int seconds, List<TestQueue> queues) {
    int taken = 0;
    for (Duration end = world.elapsed().plusSeconds(seconds);
        world.elapsed().compareTo(end) < 0; ) {
      for (TestQueue next : queues) {
        List<ClaimedMessage> some = next.receive(100);
        taken += next.settle(some, new Settle.Ack()).size();
        world.run(Duration.ofMillis(20));
      }
    }
    return taken;
  }

  private static Map<String, Long> countByTenant(List<ClaimedMessage> messages) {
    return messages.stream()
        .collect(
            Collectors.groupingBy(
                message -> message.tenant().orElseThrow(), Collectors.counting()));
  }

  @Test
  void aClaimWhoseIndexCannotBeReadCountsAgainstEveryTenant() {
    queue.configure(QueueOptions.none().withMaxInFlightPerTenant(2));
    queue.send(2, i -> Message.of(TestQueue.large("first")).withTenant("t" + i));
    assertThat(queue.receive(10)).hasSize(2);
    List<String> firstSegments = world.keys("data/");
    queue.send(8, i -> Message.of("later").withTenant("t" + i % 2));
    firstSegments.forEach(key -> world.overwrite(key, new byte[] {1}));

    assertThat(countByTenant(world.node().open("q").receive(10)).values())
        .allMatch(count -> count <= 1);
  }
}
