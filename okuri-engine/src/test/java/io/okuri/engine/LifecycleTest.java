package io.okuri.engine;

import static io.okuri.Settlement.APPLIED;
import static io.okuri.Settlement.STALE;
import static io.okuri.engine.virtual.RequestFault.REQUEST_HELD;
import static io.okuri.engine.virtual.RequestFault.THROTTLED;
import static io.okuri.engine.world.TestQueue.labels;
import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.Wire.ANY;
import static io.okuri.engine.world.Wire.COMMIT;
import static io.okuri.engine.world.Wire.LIST;
import static io.okuri.engine.world.Wire.POLL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.ReceiveOptions;
import io.okuri.SettingsConflictException;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.Wire.Trap;
import io.okuri.engine.world.World;
import org.junit.jupiter.api.Test;

/** Creating, configuring, pausing, purging and deleting. */
class LifecycleTest {
  private final World world = new World();
  private final TestQueue queue = world.node().create("q");
  private final TestQueue other = world.node().open("q");

  @Test
  void openingAMissingQueueNamesItAndWritesNothing() {
    TestNode node = world.node();

    assertThatThrownBy(() -> node.open("Q"))
        .isInstanceOf(QueueNotFoundException.class)
        .hasMessageContaining("Q");
    assertThat(node.wire.count(POLL.or(Wire.LIST))).isEqualTo(node.wire.count(ANY));
  }

  @Test
  void aHealthCheckThatOpensAMissingQueueListsOnlyOnceAMinute() {
    TestNode node = world.node();

    for (int second = 0; second < 100; second += 2) {
      assertThatThrownBy(() -> node.open("absent")).isInstanceOf(QueueNotFoundException.class);
      world.run(ofSeconds(2));
    }

    assertThat(node.wire.count(Wire.LIST)).isEqualTo(2 * 2);
  }

  @Test
  void creatingAnExistingQueueWritesNothingAndChecksOnlyWhatWasAskedFor() {
    QueueOptions minute = QueueOptions.none().withVisibility(ofMinutes(1));
    queue.operate(admin -> admin.configure(minute));
    TestNode node = world.node();

    node.create("q");
    node.create("q", minute);

    assertThatThrownBy(() -> node.create("q", QueueOptions.none().withVisibility(ofSeconds(5))))
        .isInstanceOf(SettingsConflictException.class)
        .hasMessageContainingAll("visibility", "1m", "5s");
    assertThat(node.wire.count(COMMIT)).isZero();
  }

  @Test
  void ofTwoNodesThatCreateAQueueAtOnceOneWinsAndTheOtherIsTold() {
    TestNode limited = world.node();
    limited.wire.declareWriteInterval(ofSeconds(1));
    Trap slow = limited.wire.once(COMMIT, REQUEST_HELD);
    var loser = limited.startCreate("new", QueueOptions.none().withVisibility(ofSeconds(1)));
    slow.awaitSprung();

    world.node().create("new", QueueOptions.none().withVisibility(ofSeconds(2)));
    slow.release();

    assertThatThrownBy(() -> world.await(loser)).isInstanceOf(SettingsConflictException.class);
    limited.open("new").send("a");
    assertThat(world.keys("manifests/new/")).as("the winner's ring size").hasSize(1);
  }

  @Test
  void aPausedQueueDeliversNothingButTakesSendsAndAcks() {
    queue.send("a");
    ClaimedMessage a = other.receiveOne();
    queue.setPaused(true);

    other.send("b");
    assertThat(other.ack(a)).isEqualTo(APPLIED);
    var poll = other.startReceive(ReceiveOptions.upTo(1).withWait(ofHours(1)));
    world.run(ofMinutes(1));
    assertThat(poll).isNotDone();

    queue.setPaused(false);
    assertThat(labels(world.await(poll))).containsExactly("b");
  }

  @Test
  void aPurgeDiscardsEverythingAndMakesReceiptsStale() {
    queue.send(large("a"));
    queue.send("b");
    ClaimedMessage a = other.receiveOne();

    assertThat(queue.operate(AdminOperations::purge)).isEqualTo(2);

    assertThat(other.ack(a)).isEqualTo(STALE);
    other.send("c");
    assertThat(other.drain()).containsExactly("c");
    assertThat(world.keys("data/")).isEmpty();
  }

  @Test
  void deletingLeavesATombstoneWithNoBodyInAnySlot() {
    TestNode node = world.node();
    node.wire.declareWriteInterval(ofSeconds(1));
    TestQueue ringed = node.create("ringed");
    for (int i = 0; i < 20; i++) {
      ringed.send("SECRET");
    }
    ringed.send(large("SECRET"));

    ringed.delete();

    assertThat(world.keys("manifests/ringed/")).hasSize(16);
    assertThat(world.keys(""))
        .noneMatch(key -> new String(world.bytes(key), UTF_8).contains("SECRET"));
    assertThat(node.queues()).containsExactly("q");
    assertThatThrownBy(() -> ringed.send("late")).isInstanceOf(QueueNotFoundException.class);
  }

  @Test
  void aLongPollEndsWhenItsQueueIsDeleted() {
    var poll = other.startReceive(ReceiveOptions.upTo(1).withWait(ofHours(1)));
    queue.delete();

    assertThatThrownBy(() -> world.await(poll)).isInstanceOf(QueueNotFoundException.class);
  }

  @Test
  void aProducerThatStallsAcrossDeleteAndCreateLeavesTheNewQueueUntouched() {
    Trap stall = other.wire().once(COMMIT, REQUEST_HELD);
    var sent = other.startSend("old");
    stall.awaitSprung();

    TestQueue reborn = recreate();
    stall.release();

    assertThatThrownBy(() -> world.await(sent)).isInstanceOf(QueueNotFoundException.class);
    assertThat(reborn.drain()).containsExactly("new");
  }

  @Test
  void aSweeperThatStallsAcrossDeleteAndCreateLeavesTheNewQueueUntouched() {
    Trap stall = other.wire().once(LIST, REQUEST_HELD);
    var swept = other.queue().admin().gc();
    stall.awaitSprung();

    TestQueue reborn = recreate();
    stall.release();

    assertThat(world.await(swept)).isZero();
    assertThat(reborn.drain()).containsExactly("new");
  }

  @Test
  void aDeleterThatStallsIsFinishedByTheNextCreateAndLeavesTheNewQueueUntouched() {
    queue.send(large("old"));
    Trap stall = other.wire().once(LIST, REQUEST_HELD);
    var deleted = other.queue().admin().delete();
    stall.awaitSprung();

    TestQueue reborn = world.node().create("q");
    reborn.send(large("new"));
    stall.release();

    world.await(deleted);
    assertThat(reborn.drain()).containsExactly("new");
  }

  @Test
  void theReceiptsOfADeletedQueueAreStaleInItsSuccessor() {
    queue.send("old");
    ClaimedMessage old = queue.receiveOne();
    TestQueue reborn = recreate();
    ClaimedMessage current = reborn.receiveOne();

    assertThat(reborn.ack(old)).isEqualTo(STALE);
    assertThat(reborn.ack(current)).isEqualTo(APPLIED);
  }

  @Test
  void theReceiptsOfAnotherBucketAreStale() {
    TestQueue elsewhere = new World(SizeLimits.STANDARD, 2).node().create("q");
    elsewhere.send("there");
    queue.send("here");
    ClaimedMessage here = queue.receiveOne();

    assertThat(queue.ack(elsewhere.receiveOne())).isEqualTo(STALE);
    assertThat(queue.ack(here)).isEqualTo(APPLIED);
  }

  private TestQueue recreate() {
    queue.delete();
    TestQueue reborn = queue.node().create("q");
    reborn.send(large("new"));
    return reborn;
  }

  @Test
  void aDeletionThatFailsHalfwaySaysSoAndIsFinishedByTheNextNodeToLook() {
    other.send(large("a"));
    queue.wire().always(LIST, THROTTLED);
    assertThatThrownBy(queue::delete).isInstanceOf(UnknownOutcomeException.class);

    assertThatThrownBy(() -> world.node().open("q")).isInstanceOf(QueueNotFoundException.class);

    assertThat(world.manifest("q", 0).state().definition().phase())
        .isEqualTo(QueueDefinition.Phase.DELETED);
  }

  @Test
  void aSendToADeletedQueueLeavesNoBodyBehind() {
    queue.delete();

    assertThatThrownBy(() -> other.send(large("a"))).isInstanceOf(QueueNotFoundException.class);
    world.run(ofSeconds(1));

    assertThat(world.keys("data/")).isEmpty();
  }
}
