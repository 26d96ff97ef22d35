package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.labels;
import static io.okuri.engine.world.Wire.ANY;
import static io.okuri.engine.world.Wire.COMMIT;
import static io.okuri.engine.world.Wire.DOWNLOAD;
import static io.okuri.engine.world.Wire.UPLOAD;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Message;
import io.okuri.OkuriOptions;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.ReceiveOptions;
import io.okuri.SendResult;
import io.okuri.Settlement;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.worker.WorkerSettings;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Queues as nodes use them through a coordinator, in virtual time. */
class CoordinatorTest {
  private static final ReceiveOptions LONG_POLL = ReceiveOptions.upTo(10).withWait(ofSeconds(20));

  private final World world = new World();
  private final TestNode leader = world.peer(OkuriOptions.defaults()).join(true);

  @Test
  void aConnectedNodeSendsReceivesAndSettlesWithNoRequestOfItsOwn() {
    TestQueue queue = follower(QueueOptions.none());
    queue.send("a", "b");
    List<ClaimedMessage> messages = queue.receive(10);
    assertThat(labels(messages)).containsExactly("a", "b");
    assertThat(queue.ack(messages.get(0))).isEqualTo(Settlement.APPLIED);
    assertThat(queue.ack(messages.get(0))).isEqualTo(Settlement.STALE);
    assertThat(queue.nack(messages.get(1), Duration.ZERO)).isEqualTo(Settlement.APPLIED);
    assertThat(queue.receiveOne().attempt()).isEqualTo(2);
    assertThat(queue.receive(1)).isEmpty();

    assertThat(queue.wire().count(ANY)).isZero();
    assertThat(queue.node().forwards).isEqualTo(4);
    assertThat(queue.node().fallbacks).isZero();
  }

  @Test
  void aRepeatIsToldWhatItRepeats() {
    TestQueue queue = follower(QueueOptions.none().withFifo(true));
    Message message = Message.of("a").withGroup("g").withDedupKey("k");
    SendResult first = queue.send(message);
    SendResult second = queue.send(message);
    assertThat(second).isEqualTo(new SendResult(first.id(), true, first.sequence()));
  }

  @Test
  void bulkBytesPassTheCoordinatorBy() {
    TestQueue sender = follower(QueueOptions.none());
    TestQueue receiver = follower(QueueOptions.none());
    sender.send("big" + " ".repeat(200_000));
    assertThat(labels(receiver.receive(1))).containsExactly("big");

    assertThat(sender.wire().count(UPLOAD)).isEqualTo(1);
    assertThat(receiver.wire().count(DOWNLOAD)).isPositive();
    assertThat(leader.wire.count(UPLOAD.or(DOWNLOAD))).isZero();
  }

  @Test
  void waitingReceiversShareWhatComes() {
    List<CompletableFuture<List<ClaimedMessage>>> receives =
        Stream.generate(() -> follower(QueueOptions.none()).startReceive(LONG_POLL))
            .limit(3)
            .toList();
    follower(QueueOptions.none()).send(TestQueue.numbered(6));
    assertThat(world.await(Futures.all(receives))).allMatch(messages -> messages.size() == 2);
  }

  @Test
  void anIdleWorkerMakesNoRequestAndStillHearsAtOnce() {
    TestQueue queue = follower(QueueOptions.none());
    TestWorker worker = queue.worker(message -> TestWorker.OK).start();
    world.run(ofMinutes(3));
    queue.send("a");
    world.run(ofMillis(5));
    assertThat(labels(worker.started)).containsExactly("a");
    assertThat(queue.wire().count(ANY)).isZero();
  }

  @Test
  void aWorkerThatRunsUntilEmptyWaitsForARetry() {
    TestQueue queue = follower(QueueOptions.none());
    queue.send("a");
    TestWorker worker =
        queue
            .worker(
                m ->
                    m.attempt() == 1
                        ? TestWorker.Act.fail(new IllegalStateException())
                        : TestWorker.OK)
            .backoff(ofSeconds(5), ofSeconds(5))
            .runUntil(WorkerSettings.Until.EMPTY);
    assertThat(worker.started).hasSize(2);
  }

  @Test
  void aSendWhoseReplyIsLostIsStoredOnceAndKnowsIt() {
    TestQueue queue = follower(QueueOptions.none());
    world.cut(leader, queue.node());
    queue.send("a");
    assertThat(world.manifest("q", 0).history().last().name())
        .as("the last writer")
        .isEqualTo("node-1");
    assertThat(queue.drain()).containsExactly("a");
  }

  @Test
  void aFrozenCoordinatorThatWakesAppliesNothingAgain() {
    TestQueue queue =
        world
            .peer(OkuriOptions.defaults())
            .join(true)
            .create("q", QueueOptions.none().withFifo(true));
    leader.process().pauseFor(ofSeconds(30));
    Duration frozenAt = world.elapsed();
    queue.send(Message.of("a").withGroup("g"));
    assertThat(world.elapsed().minus(frozenAt)).isLessThan(ofSeconds(5));
    queue.send(Message.of("b").withGroup("g"));
    world.run(ofMinutes(1));

    assertThat(queue.drain()).containsExactly("a", "b");
    assertThat(leader.coordinators)
        .as("it follows its successor")
        .containsExactly("node-1:7411", "node-2:7411");
  }

  @Test
  void aFailureAfterAnUnansweredCopyIsAnUnknownOutcome() {
    TestQueue queue = follower(QueueOptions.none());
    leader.process().pauseFor(ofMinutes(1));
    Wire.Trap refusal = queue.wire().always(COMMIT, RequestFault.FORBIDDEN);
    assertThatThrownBy(() -> queue.send("a")).isInstanceOf(UnknownOutcomeException.class);
    refusal.release();
    queue.send("b");
    world.run(ofMinutes(2));
    assertThat(queue.drain()).as("the later send has fenced the copy").containsExactly("b");
  }

  @Test
  void aClaimThatWasNeverHeardOfCostsNoAttempt() {
    TestQueue queue =
        follower(QueueOptions.none().withMaxAttempts(1).withVisibility(ofMinutes(10)));
    var receive = queue.startReceive(LONG_POLL);
    world.run(ofSeconds(1));
    world.cut(leader, queue.node());
    leader.open("q").send("a");
    assertThat(world.manifest("q", 0).state().holds()).hasSize(1);

    assertThat(world.await(receive)).singleElement().matches(message -> message.attempt() == 1);
  }

  @Test
  void aClosingNodeGivesBackTheClaimThatWasOnItsWay() {
    TestQueue queue = follower(QueueOptions.none());
    TestQueue other = leader.open("q");
    var receive = queue.startReceive(LONG_POLL);
    world.run(ofSeconds(1));
    other.send("a");
    queue.node().close();
    assertThat(receive).isCompletedWithValue(List.of());
    assertThat(other.receiveOne().attempt()).isEqualTo(1);
  }

  @Test
  void anUploadFollowsTheEpochThoughItsNodeReadsNoManifest() {
    TestQueue queue = follower(QueueOptions.none());
    leader.open("q").gc();
    queue.send(TestQueue.large("a"));
    assertThat(queue.drain()).containsExactly("a");
  }

  @Test
  void aQuietNodeWhoseRecordHasGoneStillForwards() {
    TestQueue quiet = follower(QueueOptions.none());
    TestQueue other = follower(QueueOptions.none());
    quiet.send("a");
    other.send("b");
    world.run(ofMinutes(3));
    other.send("c");
    assertThat(world.manifest("q", 0).state().sections().forwards().records()).hasSize(1);
    quiet.send("d");
    assertThat(quiet.wire().count(ANY)).isZero();
    assertThat(quiet.drain()).containsExactly("a", "b", "c", "d");
  }

  @Test
  void aDeletedQueueIsReportedAsSuch() {
    TestQueue queue = follower(QueueOptions.none());
    leader.open("q").delete();
    assertThatThrownBy(() -> queue.send("a")).isInstanceOf(QueueNotFoundException.class);
    assertThatThrownBy(() -> queue.receive(1)).isInstanceOf(QueueNotFoundException.class);
  }

  @Test
  void formatOneIsWrittenDirectlyUntilItIsUpgraded() {
    TestQueue queue = follower(QueueOptions.none().withFormat(1));
    queue.send("a");
    assertThat(queue.node().peerFaults)
        .singleElement()
        .asString()
        .contains("format 1", "upgrade q");
    assertThat(queue.node().fallbacks).isEqualTo(1);

    queue.operate(AdminOperations::upgrade);
    queue.send("b");
    assertThat(queue.node().forwards).isEqualTo(1);
  }

  @Test
  void statusNamesTheCoordinatorAndTheNodeThatHoldsAMessage() {
    TestQueue queue = follower(QueueOptions.none());
    queue.send("a");
    queue.receiveOne();
    Map<String, String> status = world.node().open("q").status();
    assertThat(status.get("coordinator")).contains("node-1:7411");
    assertThat(status.get("holder")).contains("node-2");
  }

  private TestQueue follower(QueueOptions options) {
    TestQueue queue = world.peer(OkuriOptions.defaults()).join(false).create("q", options);
    queue.wire().resetCounts();
    return queue;
  }
}
