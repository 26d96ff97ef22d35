package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.labels;
import static io.okuri.engine.world.Wire.COMMIT;
import static io.okuri.engine.world.Wire.DOWNLOAD;
import static io.okuri.engine.world.Wire.POLL;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.OkuriOptions;
import io.okuri.ReceiveOptions;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.port.Futures;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A fleet whose coordinator is in trouble, or closing, and which has another node that listens. */
class CoordinatorFaultsTest {
  private static final ReceiveOptions LONG_POLL = ReceiveOptions.upTo(1).withWait(ofMinutes(10));

  /** A node may be reading about 512 KiB at once. */
  private final World world =
      new World(new SizeLimits(64 << 10, 10_000, 1024, 4096, 64, 16, 384 << 10, 64));

  private final TestNode leader = peer().join(true);
  private final TestNode standby = peer().join(true);

  @Test
  void aNodeThatSendsRarelyIsNotFailedByAFailover() {
    TestQueue rare = follower();
    follower().send("short-lived");
    world.sendSteadily(List.of(follower()), 1, ofMinutes(3));
    leader.process().pauseFor(ofMinutes(1));
    rare.send("rare");
    assertThat(rare.drain()).containsOnlyOnce("rare");
  }

  @Test
  void aDirectWriterWithAFastClockDropsNoRecord() {
    TestQueue queue = follower();
    TestQueue skewed = world.node().withClockOffBy(ofMinutes(3)).open("q");
    queue.send("a");
    follower().send("b");
    skewed.send("c");
    leader.process().pauseFor(ofMinutes(1));
    queue.send("d");
    assertThat(queue.drain()).containsExactly("a", "b", "c", "d");
  }

  @Test
  void aClosingCoordinatorDoesNotSayEmpty() {
    TestQueue queue = follower();
    queue.receive(1);
    world.node().open("q").send("a");
    leader.process().after(ofMillis(2), leader::beginClose);
    assertThat(labels(queue.receive(1))).containsExactly("a");
  }

  @Test
  void aClaimThatCommitsAsItsCoordinatorClosesCostsNoAttempt() {
    TestQueue queue = follower();
    queue.send("a");
    Wire.Trap held = leader.wire.once(COMMIT, RequestFault.REQUEST_HELD);
    var receive = queue.startReceive(LONG_POLL);
    held.awaitSprung();
    leader.beginClose();
    world.run(ofMillis(20));
    held.release();
    assertThat(world.await(receive)).singleElement().matches(message -> message.attempt() == 1);
  }

  @Test
  void norDoesOneWhoseOutcomeTheCoordinatorCannotTell() {
    TestQueue queue = follower();
    queue.send("a");
    leader.wire.once(COMMIT, RequestFault.REPLY_LOST);
    leader.wire.always(POLL, RequestFault.FORBIDDEN);
    assertThat(queue.receive(LONG_POLL)).singleElement().matches(message -> message.attempt() == 1);
  }

  @Test
  void aCoordinatorThatCannotCommitIsReplaced() {
    TestQueue queue = standby.create("q");
    leader.wire.always(COMMIT, RequestFault.UNAVAILABLE);
    world.sendSteadily(List.of(queue), 1, ofSeconds(20));
    assertThat(standby.coordinators).containsExactly("node-1:7411", "node-2:7411");
  }

  @Test
  void aLongPollLeavesACoordinatorThatCannotRead() {
    TestQueue queue = follower();
    queue.receive(1);
    leader.wire.always(POLL, RequestFault.UNAVAILABLE);
    var receive = queue.startReceive(LONG_POLL);
    world.node().open("q").send("a");
    world.run(ofSeconds(5));
    assertThat(receive).isCompletedWithValueMatching(messages -> messages.size() == 1);
  }

  @Test
  void aCoordinatorsOwnSlowReadsHoldUpNobodyElse() {
    TestQueue queue = follower();
    TestQueue.numbered(30).forEach(label -> queue.send(TestQueue.large(label)));
    TestQueue own = leader.open("q");
    leader.wire.always(DOWNLOAD, RequestFault.REPLY_HELD);
    IntStream.range(0, 20).forEach(i -> assertThat(own.startReceive(LONG_POLL)).isNotDone());
    world.run(ofMillis(300));
    var receive = queue.startReceive(LONG_POLL);
    world.run(ofSeconds(1));
    assertThat(receive).isCompleted();
  }

  @Test
  void manyGrantsAreReadAFewAtATime() {
    TestQueue queue = follower();
    TestQueue.numbered(100).forEach(label -> queue.send(TestQueue.large(label)));
    Wire.Trap held = queue.wire().always(DOWNLOAD, RequestFault.REPLY_HELD);
    var receives = Stream.generate(() -> queue.startReceive(LONG_POLL)).limit(100).toList();
    world.run(ofSeconds(3));
    assertThat(queue.queue().node().claiming().isFull()).isTrue();
    assertThat(queue.wire().count(DOWNLOAD)).isLessThan(20);

    held.release();
    assertThat(world.await(Futures.all(receives))).allMatch(messages -> messages.size() == 1);
  }

  @Test
  void aDamagedSegmentSendsNobodyToTheBucket() {
    List<TestQueue> all = Stream.generate(this::follower).limit(4).toList();
    all.get(0).send(TestQueue.large("bad"));
    world.keys("data/").forEach(key -> world.overwrite(key, new byte[40_100]));
    all.forEach(queue -> queue.worker(message -> TestWorker.OK).start());
    world.run(ofSeconds(20));
    all.forEach(queue -> queue.wire().resetCounts());
    world.sendSteadily(all, 10, ofSeconds(30));
    assertThat(all).allMatch(queue -> queue.wire().count(COMMIT) == 0);
  }

  @Test
  void aNodeThatHasHeardOfLaterCommitsDoesNotWriteToARestoredQueue() {
    TestQueue queue = follower();
    queue.send("a");
    byte[] old = world.bytes("manifests/q/0.0");
    queue.send("b");
    leader.close();
    world.overwrite("manifests/q/0.0", old);
    world.run(ofSeconds(2));
    assertThatThrownBy(() -> queue.send("c")).hasMessageContaining("restored");
  }

  private TestNode peer() {
    return world.peer(OkuriOptions.defaults());
  }

  private TestQueue follower() {
    return peer().join(false).create("q");
  }
}
