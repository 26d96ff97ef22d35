package io.okuri.engine;

import static io.okuri.engine.virtual.RequestFault.FORBIDDEN;
import static io.okuri.engine.virtual.RequestFault.LANDS_LATE;
import static io.okuri.engine.virtual.RequestFault.REFUSED_IN_A_RACE;
import static io.okuri.engine.virtual.RequestFault.REPLY_HELD;
import static io.okuri.engine.virtual.RequestFault.REPLY_LOST;
import static io.okuri.engine.virtual.RequestFault.REQUEST_HELD;
import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.TestQueue.numbered;
import static io.okuri.engine.world.Wire.ANY;
import static io.okuri.engine.world.Wire.COMMIT;
import static io.okuri.engine.world.Wire.DELETE;
import static io.okuri.engine.world.Wire.POLL;
import static io.okuri.engine.world.Wire.UPLOAD;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.OkuriOptions;
import io.okuri.QueueStats;
import io.okuri.ReceiveOptions;
import io.okuri.Settlement;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.UnsafeStoreException;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.Wire.Trap;
import io.okuri.engine.world.World;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever happens to a write, its operations are applied once or not at all, and truly told. */
class CommitTest {
  private final World world = new World();
  private final TestQueue queue = world.node().create("q");
  private final TestQueue rival = world.node().open("q");

  @ParameterizedTest
  @EnumSource(names = {"REPLY_LOST", "REFUSED_BY_ITS_OWN_ECHO"})
  void aPutThatLandsWithoutSayingSoIsOneSuccessfulCommit(RequestFault fault) {
    long before = sequence();
    queue.wire().once(COMMIT, fault);

    queue.send("a");

    assertThat(sequence()).isEqualTo(before + 1);
    assertThat(rival.drain()).containsExactly("a");
  }

  @ParameterizedTest
  @EnumSource(names = {"REPLY_LOST", "REFUSED_BY_ITS_OWN_ECHO"})
  void itIsStillOneSuccessWhenARivalCommitsOnTopBeforeTheWriterLooks(RequestFault fault) {
    queue.wire().once(COMMIT, fault);
    Trap look = queue.wire().once(POLL, REQUEST_HELD);
    var sent = queue.startSend("a");
    look.awaitSprung();

    rival.send("b");
    look.release();

    world.await(sent);
    assertThat(rival.drain()).containsExactly("a", "b");
  }

  @Test
  void aPutThatTimesOutAndLandsAfterAReadShowedNothingIsOneCommitWithItsSegment() {
    Trap late = queue.wire().once(COMMIT, LANDS_LATE);
    Trap resend = queue.wire().once(COMMIT, REQUEST_HELD);
    var sent = queue.startSend(large("a"));
    resend.awaitSprung();

    late.release();
    resend.release();

    world.await(sent);
    assertThat(queue.wire().count(DELETE)).isZero();
    assertThat(rival.drain()).containsExactly("a");
  }

  @Test
  void aPutThatLandsAfterItsWriterGaveUpFindsItsSegmentStillThere() {
    Trap late = queue.wire().always(COMMIT, LANDS_LATE);

    assertThatThrownBy(() -> queue.send(large("a"))).isInstanceOf(UnknownOutcomeException.class);
    world.run(ofMinutes(1));
    late.release();

    assertThat(rival.drain()).containsExactly("a");
  }

  @Test
  void aWriterThatPausesWhileOthersCommitAndCollectIsRefusedAndCommitsLater() {
    Trap pause = queue.wire().once(COMMIT, REQUEST_HELD);
    var sent = queue.startSend(large("paused"));
    pause.awaitSprung();

    rival.send("b");
    assertThat(rival.gc()).isEqualTo(1);
    pause.release();

    world.await(sent);
    assertThat(rival.drain()).containsExactly("b", "paused");
  }

  @Test
  void aCreateThatGets409WhileTheKeyIsAbsentIsTriedAgain() {
    TestNode node = world.node();
    node.wire.once(Wire.is(StorePort.Verb.PUT, "manifests/new/"), REFUSED_IN_A_RACE);
    node.wire.once(UPLOAD, REFUSED_IN_A_RACE);

    node.create("new").send(large("a"));

    assertThat(world.node().open("new").drain()).containsExactly("a");
  }

  @ParameterizedTest
  @EnumSource(names = {"REPLY_LOST", "REQUEST_LOST", "REFUSED_BY_ITS_OWN_ECHO", "THROTTLED"})
  void anUploadThatMeetsAMishapIsStoredOnce(RequestFault fault) {
    queue.wire().times(2, UPLOAD, fault);

    queue.send(large("a"));

    assertThat(world.keys("data/")).hasSize(1);
    assertThat(rival.drain()).containsExactly("a");
  }

  @ParameterizedTest
  @EnumSource(names = {"THROTTLED", "REQUEST_LOST"})
  void a429Or503OnACommitIsNeitherWonNorLostButBackedOffAndFoundOut(RequestFault fault) {
    queue.wire().resetCounts();
    Trap outage = queue.wire().always(COMMIT, fault);
    var sent = queue.startSend("a");

    world.run(ofSeconds(10));
    assertThat(sent).isNotDone();
    assertThat(queue.wire().count(COMMIT)).isBetween(5L, 20L);
    outage.release();

    world.await(sent);
    assertThat(rival.drain()).containsExactly("a");
  }

  @Test
  void nothingOfAFailedCommitIsVisibleOnThatNodeEither() {
    queue.send("kept");
    ClaimedMessage kept = queue.receiveOne();
    Trap denial = queue.wire().always(COMMIT, FORBIDDEN);

    assertThatThrownBy(() -> queue.send("a")).isInstanceOf(StoreException.class);
    assertThatThrownBy(() -> queue.ack(kept)).isInstanceOf(StoreException.class);
    denial.release();

    assertThat(queue.stats()).isEqualTo(new QueueStats(0, 1, 0, 0, Optional.empty()));
    assertThat(queue.ack(kept)).isEqualTo(Settlement.APPLIED);
    assertThat(queue.drain()).isEmpty();
  }

  @Test
  void aLostReplyWhoseEntryIsEvictedIsUnknownAndNeverAppliedTwice() {
    queue.wire().once(COMMIT, REPLY_LOST);
    Trap look = queue.wire().once(POLL, REQUEST_HELD);
    var sent = queue.startSend("a");
    look.awaitSprung();

    for (int i = 0; i < SizeLimits.STANDARD.writers(); i++) {
      world.node().open("q").send("other");
    }
    look.release();

    assertThatThrownBy(() -> world.await(sent)).isInstanceOf(UnknownOutcomeException.class);
    assertThat(rival.drain()).containsOnlyOnce("a");
  }

  @Test
  void aSlowPollThatReturnsAfterTheNodesOwnNewerCommitRaisesNoAlarm() {
    queue.send("a");
    Trap slow = queue.wire().once(POLL, REPLY_HELD);
    var stats = queue.queue().admin().stats();
    slow.awaitSprung();

    queue.send("b");
    slow.release();

    assertThat(world.await(stats).ready()).isEqualTo(2);
    assertThat(queue.drain()).containsExactly("a", "b");
  }

  @Test
  void aNodeStopsWritingToABucketThatWasRestoredToAnEarlierState() {
    byte[] backup = world.bytes("manifests/q/0.0");
    queue.send("a");
    world.overwrite("manifests/q/0.0", backup);

    assertThatThrownBy(queue::stats).isInstanceOf(UnsafeStoreException.class);
    assertThatThrownBy(() -> queue.send("b")).isInstanceOf(UnsafeStoreException.class);
    assertThat(world.bytes("manifests/q/0.0")).isEqualTo(backup);
  }

  @Test
  void aNodeNoticesAnotherHistoryThatHasGrownPastItsOwn() {
    byte[] backup = world.bytes("manifests/q/0.0");
    queue.send("a");
    world.overwrite("manifests/q/0.0", backup);
    rival.send("b");
    rival.send("c");

    assertThatThrownBy(queue::stats).isInstanceOf(UnsafeStoreException.class);
  }

  @Test
  void sendsClaimsAndAcksThatWaitTogetherShareOneCommit() {
    queue.send("a", "b");
    ClaimedMessage a = queue.receiveOne();
    queue.wire().resetCounts();

    var sent = Futures.each(numbered(100), queue::startSend);
    var received = queue.startReceive(ReceiveOptions.upTo(1));
    var acked = queue.startSettle(List.of(a), new Settle.Ack());
    world.await(CompletableFuture.allOf(sent, received, acked));

    assertThat(queue.wire().count(ANY)).isEqualTo(1);
  }

  @Test
  void aSendLingersForCompanyUnlessItIsFlushed() {
    TestQueue patient = world.node(OkuriOptions.defaults().withLinger(ofSeconds(5))).open("q");
    var first = patient.startSend("a");
    world.run(ofSeconds(4));
    assertThat(first).isNotDone();

    patient.queue().flush();
    world.run(ofMillis(100));

    assertThat(first).isCompleted();
  }

  @Test
  void batchesAreCommittedInCallOrderWhicheverUploadFinishesFirst() {
    Trap slow = queue.wire().once(UPLOAD, REQUEST_HELD);
    var first = queue.startSend(large("first"));
    slow.awaitSprung();
    var second = queue.startSend("second");
    world.run(ofSeconds(1));
    slow.release();

    world.await(CompletableFuture.allOf(first, second));
    assertThat(rival.drain()).containsExactly("first", "second");
  }

  @Test
  void closingCommitsTheSendsAndAcksThatAreWaiting() {
    TestQueue leaving = world.node(OkuriOptions.defaults().withLinger(ofMinutes(1))).open("q");
    queue.send("a");
    var acked = leaving.startSettle(leaving.receive(1), new Settle.Ack());
    var sent = leaving.startSend(large("b"));
    var waiting = leaving.startReceive(ReceiveOptions.upTo(1).withWait(ofHours(1)));

    leaving.node().close();

    assertThat(acked).isCompletedWithValue(List.of(Settlement.APPLIED));
    assertThat(sent).isCompleted();
    assertThat(waiting).isCompletedWithValue(List.of());
    assertThat(world.elapsed()).isLessThan(ofSeconds(5));
    assertThat(rival.stats().inFlight()).isZero();
    assertThat(rival.drain()).containsExactly("b");
  }

  private long sequence() {
    return world.manifest("q", 0).sequence();
  }

  @Test
  void aRequestThatHangsDoesNotHangItsCaller() {
    queue.wire().always(ANY, REQUEST_HELD);

    assertThatThrownBy(() -> queue.send("a")).isInstanceOf(UnknownOutcomeException.class);
    assertThatThrownBy(() -> queue.receive(1)).hasMessageContaining("no answer within 30s");
  }

  @Test
  void anErrorWhileAPlanIsRerunFailsTheCallAndNotTheShard() {
    queue.send(TestQueue.large("a"));
    Shard shard = world.node().open("q").queue().shards().get(0);

    CompletableFuture<Object> query =
        shard.query(
            (state, reader) -> {
              reader.index(state.log().extents().get(0));
              throw new OutOfMemoryError("for a moment");
            });

    assertThatThrownBy(() -> world.await(query)).hasRootCauseInstanceOf(OutOfMemoryError.class);
  }

  @Test
  void aFailureOfWhatFollowsACommitIsNotItsCallers() {
    queue
        .queue()
        .shards()
        .get(0)
        .onActivity(
            () -> {
              throw new IllegalStateException("a bug");
            });

    queue.send("a");

    assertThat(queue.node().faults).singleElement().asString().contains("a bug");
    assertThat(world.node().open("q").drain()).containsExactly("a");
  }
}
