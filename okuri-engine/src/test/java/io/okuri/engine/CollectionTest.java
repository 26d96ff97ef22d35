package io.okuri.engine;

import static io.okuri.engine.virtual.RequestFault.REPLY_HELD;
import static io.okuri.engine.virtual.RequestFault.REQUEST_HELD;
import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.TestQueue.numbered;
import static io.okuri.engine.world.Wire.ANY;
import static io.okuri.engine.world.Wire.DOWNLOAD;
import static io.okuri.engine.world.Wire.LIST;
import static io.okuri.engine.world.Wire.UPLOAD;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.CheckReport;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.world.ForwardingStore;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire.Trap;
import io.okuri.engine.world.World;
import io.okuri.spi.KeyPage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Garbage goes, and nothing else does. */
class CollectionTest {
  private final World world = new World(World.TINY);
  private final TestQueue queue = world.node().create("q");
  private final TestQueue other = world.node().open("q");

  @Test
  void aSegmentIsDeletedOnceItsLastMessageIsAckedAndTheWatermarkPassesIt() {
    queue.send(large("a"), large("b"));
    List<ClaimedMessage> both = queue.receive(1);
    ClaimedMessage b = queue.receiveOne();

    queue.ack(b);
    world.run(ofSeconds(1));
    assertThat(world.keys("data/")).hasSize(1);
    assertThat(world.manifest("q", 0).state().watermark()).isZero();

    queue.ack(both.get(0));
    world.run(ofSeconds(1));
    assertThat(world.keys("data/")).isEmpty();
    assertThat(world.manifest("q", 0).state().watermark()).isEqualTo(2);
  }

  @Test
  void aSweepBetweenAnUploadAndItsCommitNeverLeavesTheCommitNamingADeletedObject() {
    Trap uploaded = queue.wire().once(UPLOAD, REPLY_HELD);
    var sent = queue.startSend(large("a"));
    uploaded.awaitSprung();

    assertThat(other.gc()).isEqualTo(1);
    uploaded.release();

    world.await(sent);
    assertThat(queue.wire().count(UPLOAD)).isEqualTo(2);
    assertThat(other.drain()).containsExactly("a");
  }

  @Test
  void aSweeperWithAFastClockSparesAnUploadThatIsAboutToBeCommitted() {
    TestQueue sweeper = world.node().withClockOffBy(ofDays(3650)).open("q");
    sweeper.send("makes it sweep");
    world.run(ofMinutes(5).minusSeconds(5));
    Trap uploaded = queue.wire().once(UPLOAD, REPLY_HELD);
    var sent = queue.startSend(large("a"));
    world.run(ofSeconds(10));
    assertThat(sweeper.wire().count(LIST)).isEqualTo(1);

    uploaded.release();

    world.await(sent);
    assertThat(queue.wire().count(UPLOAD)).isEqualTo(1);
    assertThat(other.drain()).contains("a");
  }

  @Test
  void aReaderThatHoldsAnOldManifestAcrossASweepReadsAgainAndMissesNothing() {
    queue.send(numbered(400));
    world.run(ofMinutes(1));
    Trap slow = other.wire().once(DOWNLOAD, REQUEST_HELD);
    var check = other.queue().admin().check();
    slow.awaitSprung();

    queue.settle(queue.receive(100), new Settle.Ack());
    queue.gc();
    slow.release();

    CheckReport report = world.await(check);
    assertThat(report.damage()).isEmpty();
    assertThat(report.messages()).isEqualTo(300);
  }

  @Test
  void aSweepWhosePageHasGoneGoesOnFromANewerManifest() {
    queue.send(numbered(400));
    world.run(ofMinutes(1));
    Trap slow = other.wire().once(DOWNLOAD, REQUEST_HELD);
    var swept = other.queue().admin().gc();
    slow.awaitSprung();

    queue.settle(queue.receive(100), new Settle.Ack());
    world.run(ofSeconds(5));
    slow.release();

    world.await(swept);
    assertThat(other.node().faults).isEmpty();
    assertThat(world.node().open("q").drain()).isEqualTo(numbered(400).subList(100, 400));
  }

  @Test
  void theUploadOfADeadProducerIsSweptInTheBackgroundAndThenTheQueueFallsSilent() {
    orphan();
    other.send("a");

    world.run(ofMinutes(30));
    assertThat(world.keys("data/")).isEmpty();

    other.wire().resetCounts();
    world.run(ofHours(1));
    assertThat(other.wire().count(ANY)).isZero();
  }

  @Test
  void aSweepTouchesOnlyKeysOfTheEnginesOwnShapeInItsOwnQueue() {
    world.node().create("q2").send(large("neighbour"));
    world.store().create("data/q/0/notes.txt", new byte[1]);
    List<String> innocent = world.keys("data/");
    orphan();

    assertThat(other.gc()).isEqualTo(1);

    assertThat(world.keys("data/")).isEqualTo(innocent);
  }

  @Test
  void aListThatComesShuffledInShortAndEmptyPagesHasTheSameOutcome() {
    other.send(large("kept"));
    List<String> needed = world.keys("data/");
    for (int i = 0; i < 5; i++) {
      orphan();
    }
    world.node().create("another");
    other.wire().through(new RaggedListings(world));

    assertThat(other.gc()).isEqualTo(5);

    assertThat(world.keys("data/")).isEqualTo(needed);
    assertThat(other.node().queues()).containsExactly("another", "q");
  }

  private void orphan() {
    TestQueue doomed = world.node().open("q");
    Trap uploaded = doomed.wire().once(UPLOAD, REPLY_HELD);
    var sent = doomed.startSend(large("orphan"));
    uploaded.awaitSprung();
    doomed.node().kill();
    assertThat(sent).isNotDone();
  }

  private static final class RaggedListings extends ForwardingStore {
    private final World world;
    private final Deque<String> left = new ArrayDeque<>();

    RaggedListings(World world) {
      super(world.store());
      this.world = world;
    }

    @Override
    public KeyPage list(String prefix, String pageToken) {
      if (pageToken == null) {
        List<String> keys = new ArrayList<>(world.keys(prefix));
        Collections.shuffle(keys, new Random(1));
        left.addAll(keys);
      }
      boolean empty = !"full".equals(pageToken) || left.isEmpty();
      List<String> page = empty ? List.of() : List.of(left.remove());
      return new KeyPage(
          page, left.isEmpty() ? Optional.empty() : Optional.of(empty ? "full" : "empty"));
    }
  }
}
