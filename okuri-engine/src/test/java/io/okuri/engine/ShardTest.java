package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.TestQueue.numbered;
import static io.okuri.engine.world.Wire.POLL;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Message;
import io.okuri.OkuriOptions;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.ReceiveOptions;
import io.okuri.SettingsConflictException;
import io.okuri.Settlement;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Queues of several shards, in virtual time. */
class ShardTest {
  private static final QueueOptions FOUR = QueueOptions.none().withShards(4);
  private static final Predicate<StorePort.Request<?>> TO_SHARD_3 =
      Wire.is(StorePort.Verb.PUT, "manifests/q/3.");

  private final World world = new World();
  private final OkuriOptions patient = OkuriOptions.defaults().withTimeout(ofHours(1));

  @Test
  void theShardCountAndFifoAreFixedAndADifferenceIsNamed() {
    TestQueue queue = world.node().create("q", FOUR);
    QueueOptions two = QueueOptions.none().withShards(2);

    assertThatThrownBy(() -> queue.configure(two))
        .isInstanceOf(SettingsConflictException.class)
        .hasMessageContaining("fixed at 4");
    assertThatThrownBy(() -> queue.configure(FOUR.withFifo(true))).hasMessageContaining("FIFO");
    assertThatThrownBy(() -> world.node().create("q", two)).hasMessageContaining("shards 4, not 2");
    assertThat(queue.configure(FOUR.withTag("team", "billing")).tags()).containsKey("team");
  }

  @Test
  void aBacklogInOneShardStarvesNoOther() {
    TestQueue queue = world.node().create("q", FOUR);
    TestQueue consumer = world.node().open("q");
    spread(queue, 8000);
    Set<Integer> shards = new HashSet<>();

    for (int i = 0; i < 50; i++) {
      shards.add(consumer.receiveOne().decodedReceipt().shard());
    }

    assertThat(shards).hasSize(4);
  }

  @Test
  void aNodeThatStallsWhileSpreadingAPauseCannotUndoTheResume() {
    TestQueue queue = world.node().create("q", FOUR);
    TestQueue stalled = world.node(patient).open("q");
    Wire.Trap stall = stalled.wire().once(TO_SHARD_3, RequestFault.REQUEST_HELD);
    var pause = stalled.queue().admin().setPaused(true);
    stall.awaitSprung();
    queue.setPaused(false);

    stall.release();
    world.await(pause);

    spread(queue, 100);
    assertThat(queue.drain()).hasSize(100);
  }

  @Test
  void aConsumerFinishesAChangeWhoseNodeDied() {
    TestQueue consumer = world.node().create("q", FOUR);
    TestQueue dying = world.node().open("q");
    var waiting = consumer.startReceive(ReceiveOptions.upTo(1).withWait(ofHours(1)));
    Wire.Trap stall = dying.wire().always(TO_SHARD_3, RequestFault.REQUEST_LOST);
    var pause = dying.queue().admin().setPaused(true);
    stall.awaitSprung();
    dying.node().kill();

    world.run(ofSeconds(10));

    assertThat(List.of(pause, waiting)).noneMatch(CompletableFuture::isDone);
    assertThat(world.manifest("q", 3).state().settings().paused()).isTrue();
    assertThat(world.manifest("q", 0).state().definition().spreading()).isFalse();
  }

  @Test
  void aCreatorThatStallsWhileItsQueueIsDeletedAndMadeAgainLeavesTheNewOneAlone() {
    TestNode stalled = world.node(patient);
    Wire.Trap stall = stalled.wire.once(TO_SHARD_3, RequestFault.REQUEST_HELD);
    var creation = stalled.startCreate("q", FOUR.withFifo(true));
    stall.awaitSprung();
    TestQueue first = world.node().open("q");
    first.delete();
    TestQueue second = first.node().create("q", FOUR);
    spread(second, 100);

    stall.release();
    TestQueue stale = world.await(creation);

    assertThatThrownBy(() -> stale.send(Message.of("x").withGroup("g")))
        .isInstanceOf(QueueNotFoundException.class);
    assertThat(second.drain()).hasSize(100);
  }

  @Test
  void deletingEmptiesEveryShardAndTheNameCanComeBackWithFewer() {
    TestQueue queue = world.node().create("q", FOUR);
    world.await(
        Futures.each(numbered(20), m -> queue.startSend(Message.of(large(m)).withDedupKey(m))));
    List<ClaimedMessage> old = queue.receive(20);

    queue.delete();

    assertThat(world.keys("data/")).isEmpty();
    TestQueue again = queue.node().create("q");
    again.send("new");
    assertThat(again.settle(old, new Settle.Ack())).containsOnly(Settlement.STALE);
    assertThat(again.drain()).containsExactly("new");
  }

  @Test
  void anIdleConsumerMakesOneGetASecondForEachShardAndNothingElse() {
    world.node().create("q", FOUR);
    TestWorker worker = world.node().open("q").worker(m -> TestWorker.OK).start();
    world.run(ofMinutes(1));
    worker.queue.wire().resetCounts();

    world.run(ofSeconds(100));

    assertThat(worker.queue.wire().count(Wire.ANY))
        .isEqualTo(worker.queue.wire().count(POLL))
        .isBetween(396L, 404L);
  }

  @Test
  void aCallThatFailsOnOneShardDoesNotClaimThatNothingChanged() {
    TestQueue queue = world.node().create("q", FOUR);
    spread(queue, 40);
    List<ClaimedMessage> all = new ArrayList<>();
    while (all.size() < 40) {
      all.addAll(queue.receive(40));
    }
    queue.wire().always(TO_SHARD_3, RequestFault.FORBIDDEN);

    assertThatThrownBy(() -> queue.settle(all, new Settle.Ack()))
        .isInstanceOf(UnknownOutcomeException.class);
    assertThatThrownBy(() -> queue.operate(AdminOperations::purge))
        .isInstanceOf(UnknownOutcomeException.class);
  }

  /** Dedup keys pick shards by hash. */
  private void spread(TestQueue queue, int count) {
    world.await(Futures.each(numbered(count), m -> queue.startSend(Message.of(m).withDedupKey(m))));
  }
}
