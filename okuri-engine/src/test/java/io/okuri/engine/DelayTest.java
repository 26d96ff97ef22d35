package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.TestQueue.numbered;
import static io.okuri.engine.world.Wire.COMMIT;
import static io.okuri.engine.world.Wire.UPLOAD;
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
import io.okuri.ReceiveOptions;
import io.okuri.Settlement;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Delays, and the runs that keep them and long retry waits out of the manifest. */
class DelayTest {
  private static final Predicate<StorePort.Request<?>> SEGMENT =
      UPLOAD.and(request -> request.key().endsWith(".segment"));

  private final World world = new World();
  private final TestQueue queue = world.node().create("q");

  @Test
  void aMessageIsReadyWhenItIsDueAndNoSoonerEvenYearsAhead() {
    queue.send(Message.of("delay").withDelay(ofDays(400)));
    queue.send(Message.of("at").withRunAt(World.START.plus(ofDays(800))));
    queue.send(Message.of("past").withRunAt(Instant.MIN));
    assertThat(queue.stats().delayed()).isEqualTo(2);
    assertThat(queue.drain()).containsExactly("past");

    world.run(ofDays(400).minusSeconds(5));
    assertThat(queue.drain()).isEmpty();
    world.run(ofSeconds(10));
    assertThat(queue.stats().oldestReadyAge().orElseThrow()).isLessThan(ofSeconds(10));
    assertThat(queue.drain()).containsExactly("delay");
    world.run(ofDays(400));
    assertThat(queue.drain()).containsExactly("at");
    assertThat(world.manifest("q", 0).state().lanes()).hasSize(1);
  }

  @Test
  void aRunAtBeyondTheLongestDelayIsRefused() {
    assertThatThrownBy(() -> queue.queue().check(Message.of("x").withRunAt(Instant.MAX)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("3660d");
  }

  @Test
  void aSendTakesTheDelayThatTheQueueHasAtItsCommitUnlessItHasItsOwn() {
    world.node().open("q").configure(QueueOptions.none().withDelay(ofMinutes(1)));

    queue.send("small", large("large"));
    queue.send(Message.of("own").withDelay(Duration.ZERO));

    assertThat(queue.drain()).containsExactly("own");
    world.run(ofMinutes(1));
    assertThat(queue.drain()).containsExactly("small", "large");
  }

  @Test
  void aLongPollWakesWhenAMessageComesDue() {
    queue.send(Message.of("due").withDelay(ofSeconds(40)));

    assertThat(queue.receive(ReceiveOptions.upTo(1).withWait(ofMinutes(5)))).hasSize(1);
    assertThat(world.elapsed()).isBetween(ofSeconds(40), ofSeconds(43));
  }

  @Test
  void aDelayStampedYearsAheadIsDeliveredByAShortLivedProcessButARunAtIsKept() {
    queue.send(Message.of("honest").withDelay(ofHours(1)));
    TestQueue wrong = world.node().withClockOffBy(ofDays(3000)).open("q");
    wrong.send(Message.of("stamped").withDelay(ofMinutes(1)));
    wrong.send(Message.of("absolute").withRunAt(World.START.plus(ofDays(3001))));

    assertThat(world.node().open("q").drain()).containsExactly("stamped");
  }

  @Test
  void readyMessagesFlowBesideASteadyStreamOfDelayedOnesAndTheOtherWayRound() {
    queue.send(numbered(100));
    world.await(
        Futures.each(
            numbered(100), m -> queue.startSend(Message.of("due").withDelay(ofSeconds(1)))));
    world.run(ofSeconds(2));
    List<String> received = new ArrayList<>();

    for (int i = 0; i < 40; i++) {
      queue.send(Message.of("far").withDelay(ofHours(1)));
      received.add(queue.receiveOne().text());
    }

    assertThat(Collections.frequency(received, "due")).isBetween(10, 30);
    assertThat(received).doesNotContain("far");
  }

  @Test
  void aConstantDelayNeedsOneRunAndNoMerging() {
    for (int i = 0; i < 100; i++) {
      queue.send(Message.of("m" + i).withDelay(ofHours(1)));
    }

    assertThat(world.manifest("q", 0).state().lanes()).hasSize(2);
    assertThat(queue.wire().count(SEGMENT)).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void runsAreMergedByRacingNodesAndEachMessageComesOnceWhenItIsDue(int seed) {
    World small = new World(World.TINY, seed);
    OkuriOptions patient = OkuriOptions.defaults().withTimeout(ofMinutes(10));
    List<TestQueue> nodes =
        Stream.generate(() -> small.node(patient).create("q")).limit(2).toList();
    SplittableRandom random = new SplittableRandom(seed);
    for (int round = 0; round < 50; round++) {
      small.await(
          Futures.each(
              numbered(12),
              label -> {
                Instant due = World.START.plusSeconds(3600 + random.nextInt(3600));
                return nodes.get(random.nextInt(2)).startSend(Message.of("" + due).withRunAt(due));
              }));
    }
    small.run(ofHours(1).minus(small.elapsed()));
    assertThat(small.manifest("q", 0).state().lanes()).hasSizeLessThan(12);

    int count = 0;
    for (int minutes = 0; minutes <= 60; minutes += 5) {
      Instant began = World.START.plus(small.elapsed());
      List<String> due = nodes.get(0).drain();
      Instant ended = World.START.plus(small.elapsed());
      assertThat(due.stream().map(Instant::parse))
          .allMatch(t -> !t.isAfter(ended) && t.isAfter(began.minusSeconds(305)));
      count += due.size();
      small.run(ofMinutes(5));
    }
    assertThat(count).isEqualTo(600);
    nodes.get(0).gc();
    assertThat(small.keys("data/")).isEmpty();
    assertThat(nodes).allMatch(node -> node.node().faults.isEmpty());
  }

  @Test
  void aLongMergeLeavesGapsInWhichOtherNodesCanCommit() {
    World small = new World(World.TINY);
    TestQueue merger = small.node(OkuriOptions.defaults().withTimeout(ofHours(1))).create("q");
    small.run(ofSeconds(3));
    for (int hours = 2; hours > 0; hours--) {
      Duration delay = ofHours(hours);
      small.await(
          Futures.each(numbered(200), m -> merger.startSend(Message.of(m).withDelay(delay))));
    }
    long longestQuiet = 0;

    for (long quiet = 0, tenths = 0; tenths < 50; tenths++) {
      merger.wire().resetCounts();
      small.run(ofMillis(100));
      quiet = merger.wire().count(COMMIT) == 0 ? quiet + 1 : 0;
      longestQuiet = Math.max(longestQuiet, quiet);
    }

    assertThat(Lane.successors(small.manifest("q", 0).state().lanes())).isNotEmpty();
    assertThat(longestQuiet).isGreaterThanOrEqualTo(7);
    small.run(ofMinutes(5));
    assertThat(small.manifest("q", 0).state().lanes()).hasSize(2);
  }

  @Test
  void relocationKeepsIdsAttemptsAndDueTimes() {
    World small = new World(World.TINY);
    TestQueue tiny = small.node().create("q");
    tiny.send(numbered(40));
    Map<UUID, String> labels = new HashMap<>();
    for (int i = 0; i < 40; i++) {
      ClaimedMessage message = tiny.receiveOne();
      labels.put(message.id(), message.text());
      tiny.nack(message, ofHours(1));
    }
    small.run(ofMinutes(50));

    assertThat(small.manifest("q", 0).state().holds()).hasSizeLessThan(8);
    assertThat(tiny.stats().delayed()).isEqualTo(40);
    small.run(ofMinutes(11));
    for (int i = 0; i < 40; i++) {
      ClaimedMessage again = tiny.receiveOne();
      assertThat(again.attempt()).isEqualTo(2);
      assertThat(labels.remove(again.id())).isEqualTo(again.text());
      tiny.ack(again);
    }
  }

  @Test
  void aMessageThatIsAckedOrClaimedWhileAnotherNodeRelocatesItIsNotInTheNewRun() {
    World small = new World(World.TINY);
    TestQueue relocator = small.node(OkuriOptions.defaults().withTimeout(ofHours(1))).create("q");
    relocator.send(numbered(8));
    small.run(ofSeconds(5));
    Wire.Trap copying = relocator.wire().once(SEGMENT, RequestFault.REPLY_HELD);
    for (int i = 0; i < 8; i++) {
      relocator.nack(relocator.receiveOne(), ofMinutes(i < 2 ? 1 : 30));
    }
    copying.awaitSprung();
    small.run(ofMinutes(2));
    TestQueue other = small.node().open("q");
    other.ack(other.receiveOne());
    ClaimedMessage held = other.receiveOne();

    copying.release();
    small.run(ofSeconds(5));

    assertThat(small.manifest("q", 0).state().lanes()).hasSize(2);
    assertThat(other.ack(held)).isEqualTo(Settlement.APPLIED);
    small.run(ofHours(1));
    assertThat(other.drain()).containsExactlyInAnyOrderElementsOf(numbered(8).subList(2, 8));
  }
}
