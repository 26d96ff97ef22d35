package io.okuri.engine;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.DamagedObjectException;
import io.okuri.JobChange;
import io.okuri.Message;
import io.okuri.MessageFilter;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.ReceiveOptions;
import io.okuri.SendResult;
import io.okuri.Settlement;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.job.JobChanges;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * The bugs that the simulator found, each without its seed, which any change to the engine voids.
 */
class SimulationFindingsTest {
  private static final QueueOptions FIFO = QueueOptions.none().withFifo(true);
  private static final QueueOptions TWO_SHARDS = QueueOptions.none().withShards(2);

  private final World world = new World();

  @Test
  void acksThatFailInOnlyOneShardEndUnknown() {
    TestQueue queue = withMessagesInBothShards();
    List<ClaimedMessage> claimed = new ArrayList<>(queue.receive(100));
    claimed.addAll(queue.receive(100));
    Wire.Trap trap = forbidCommitsTo(queue, 1);

    assertThatThrownBy(() -> queue.settle(claimed, new Settle.Ack()))
        .isInstanceOf(UnknownOutcomeException.class)
        .hasMessageContaining("only some shards' receipts");

    trap.release();
    assertThat(queue.settle(claimed, new Settle.Ack()))
        .contains(Settlement.APPLIED, Settlement.STALE);
  }

  @Test
  void aPurgeThatFailsInOnlyOneShardEndsUnknown() {
    TestQueue queue = withMessagesInBothShards();
    forbidCommitsTo(queue, 1);

    assertThatThrownBy(() -> queue.operate(AdminOperations::purge))
        .isInstanceOf(UnknownOutcomeException.class)
        .hasMessageContaining("only some of the shards");

    assertThat(queue.stats().ready()).isBetween(1L, 19L);
  }

  @Test
  void aPurgeThatFailsInEveryShardSaysThatNothingChanged() {
    TestQueue queue = withMessagesInBothShards();
    forbidCommitsTo(queue, 0);
    forbidCommitsTo(queue, 1);

    assertThatThrownBy(() -> queue.operate(AdminOperations::purge))
        .isInstanceOf(StoreException.class);

    assertThat(queue.stats().ready()).isEqualTo(20);
  }

  @Test
  void gcSweepsAShardThatOnlyAnEarlierQueueOfTheNameHad() {
    TestQueue old = world.node().create("q", TWO_SHARDS);
    Wire.Trap upload = old.wire().always(Wire.UPLOAD, RequestFault.REQUEST_HELD);
    List<CompletableFuture<SendResult>> sends = sendToBothShards(old, TestQueue.large("m"));
    upload.awaitSprung();
    old.node().kill();
    world.node().open("q").delete();
    TestQueue narrower = world.node().create("q");
    upload.release();
    assertThat(world.keys("data/q/1/")).isNotEmpty();

    narrower.gc();

    assertThat(world.keys("data/")).isEmpty();
    assertThat(sends).noneMatch(CompletableFuture::isDone);
  }

  @Test
  void aWorkerWhoseAckIsStaleDoesNotGoOnWithThatGroup() {
    TestQueue queue = world.node().create("q", FIFO);
    world.await(
        Futures.each(
            TestQueue.numbered(30), body -> queue.startSend(Message.of(body).withGroup("g"))));
    TestWorker worker = queue.worker(message -> TestWorker.OK).start();
    // By now it claims ahead of its handler.
    worker.awaitStarted(10);
    Wire.Trap ack = queue.wire().always(Wire.COMMIT, RequestFault.REQUEST_HELD);
    ack.awaitSprung();
    TestQueue hasty = world.node().withClockOffBy(ofMinutes(1)).open("q");
    List<ClaimedMessage> taken = hasty.receive(ReceiveOptions.upTo(1).withVisibility(ofMinutes(2)));
    assertThat(TestQueue.labels(taken)).containsExactly("m9");

    ack.release();
    world.run(ofSeconds(5));

    assertThat(TestQueue.labels(worker.started)).isEqualTo(TestQueue.numbered(10));
  }

  @Test
  void fifoClaimsThatReachIntoEveryPageDoNotUnfoldThemAll() {
    World tiny = new World(World.TINY);
    // In format 1, all the groups stay in the log.
    TestQueue queue = tiny.node().create("q", FIFO.withFormat(1));
    for (int i = 0; i < 120; i++) {
      queue.send(Message.of(" ".repeat(300)).withGroup("g" + i / 3));
    }
    tiny.run(ofSeconds(10));
    // Chores begin with an upload, so nothing is folded again.
    queue.wire().always(Wire.UPLOAD, RequestFault.REQUEST_HELD);

    List<List<ClaimedMessage>> claims =
        tiny.await(
            Futures.each(
                TestQueue.numbered(40), each -> queue.startReceive(ReceiveOptions.upTo(1))));

    assertThat(claims).allMatch(claim -> claim.size() == 1);
    assertThat(tiny.manifest("q", 0).state().log().objectCount())
        .isLessThanOrEqualTo(World.TINY.objects(List.of(Lane.emptyLog())));
  }

  @Test
  void aFifoSendThatWasARepeatOnlyInALostRaceIsNotOvertaken() {
    TestQueue queue = world.node().create("q", FIFO.withDedupWindow(ofSeconds(10)));
    queue.send(Message.of("first").withGroup("g").withDedupKey("k"));
    queue.drain();
    queue.send(Message.of("blocks h").withGroup("h"));
    queue.receiveOne();
    queue.send(Message.of("ready").withGroup("i"));

    // Behind a slow commit, a segment with a repeat and then a claim line up for the next one.
    Wire.Trap slow = queue.wire().once(Wire.COMMIT, RequestFault.REQUEST_HELD);
    var tagged = queue.queue().admin().configure(QueueOptions.none().withTag("any", "change"));
    slow.awaitSprung();
    var again =
        queue.startSend(Message.of(TestQueue.large("second")).withGroup("g").withDedupKey("k"));
    var beside = queue.startSend(Message.of("waits").withGroup("h"));
    world.run(ofSeconds(1));
    var claim = queue.startReceive(ReceiveOptions.upTo(10));
    Wire.Trap losing = queue.wire().once(Wire.COMMIT, RequestFault.REQUEST_HELD);
    slow.release();
    losing.awaitSprung();
    world.run(ofSeconds(12));
    world.node().open("q").send(Message.of("wins").withGroup("h"));
    losing.release();
    world.await(CompletableFuture.allOf(tagged, again, beside, claim));

    assertThat(again.join().repeat()).isFalse();
    assertThat(TestQueue.labels(claim.join())).containsExactly("ready", "second");
  }

  @Test
  void aWorkerThatGetsItsGroupBackDropsWhatItHadFetchedOfIt() {
    TestQueue queue = world.node().create("q", FIFO);
    TestWorker worker =
        queue
            .worker(
                m ->
                    m.text().equals("slow")
                        ? TestWorker.Act.succeedAfter(ofMillis(1500))
                        : TestWorker.OK)
            .batch(10)
            .start();
    // After these it claims ahead of its handler.
    TestQueue.numbered(10).forEach(body -> queue.send(Message.of(body).withGroup(body)));
    queue.send(Message.of("slow").withGroup("s"));
    worker.awaitStarted(11);
    queue.send(Message.of("fetched").withGroup("g"));
    world.run(ofMillis(300));

    TestQueue hasty = world.node().withClockOffBy(ofMinutes(1)).open("q");
    hasty.settle(hasty.receive(10), new Settle.Release(Duration.ZERO));
    world.run(ofSeconds(10));

    assertThat(worker.started)
        .filteredOn(message -> message.text().equals("fetched"))
        .extracting(ClaimedMessage::attempt)
        .containsExactly(2);
  }

  @Test
  void aRetryThatCannotReadTheJobsNewSegmentDoesNotCallItGone() {
    World tiny = new World(World.TINY);
    TestQueue sender = tiny.node().create("q", QueueOptions.none().withDelay(ofMinutes(5)));
    UUID id = sender.send(Message.of("job")).id();
    TestQueue operator = tiny.node().open("q");
    Wire.Trap commit = operator.wire().once(Wire.COMMIT, RequestFault.REQUEST_HELD);
    JobChanges retry = operator.queue().retrying(MessageFilter.all().withIds(List.of(id)));
    var step = operator.startStep(retry);
    commit.awaitSprung();
    // These move the job out of the manifest, and into a segment.
    TestQueue.numbered(20).forEach(sender::send);
    Wire.Trap reads = operator.wire().always(Wire.DOWNLOAD, RequestFault.FORBIDDEN);

    commit.release();

    assertThatThrownBy(() -> tiny.await(step)).isInstanceOf(DamagedObjectException.class);
    reads.release();
    assertThat(sender.retry(id).outcome()).isEqualTo(JobChange.Outcome.READY);
  }

  @Test
  void aCancelThatIsOvertakenByADeletionSaysThatTheQueueIsGone() {
    TestQueue queue = world.node().create("q", QueueOptions.none().withKeep(ofMinutes(60)));
    UUID id = queue.send(Message.of("job")).id();
    queue.drain();
    JobChanges cancel = queue.queue().cancelling(MessageFilter.all().withIds(List.of(id)));
    world.await(queue.startStep(cancel)); // It has searched, and will look in the records next.

    world.node().delete("q");
    assertThatThrownBy(queue::stats).isInstanceOf(QueueNotFoundException.class);

    assertThatThrownBy(() -> queue.change(cancel)).isInstanceOf(QueueNotFoundException.class);
  }

  private TestQueue withMessagesInBothShards() {
    TestQueue queue = world.node().create("q", TWO_SHARDS);
    world.await(Futures.all(sendToBothShards(queue, "m")));
    return queue;
  }

  private static List<CompletableFuture<SendResult>> sendToBothShards(
      TestQueue queue, String body) {
    return IntStream.range(0, 20)
        .mapToObj(i -> queue.startSend(Message.of(body).withDedupKey("k" + i)))
        .toList();
  }

  private static Wire.Trap forbidCommitsTo(TestQueue queue, int shard) {
    return queue
        .wire()
        .always(Wire.is(StorePort.Verb.PUT, "manifests/q/" + shard), RequestFault.FORBIDDEN);
  }
}
