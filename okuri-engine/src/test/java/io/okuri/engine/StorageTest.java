package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.labels;
import static io.okuri.engine.world.TestQueue.numbered;
import static io.okuri.engine.world.Wire.ANY;
import static io.okuri.engine.world.Wire.COMMIT;
import static io.okuri.engine.world.Wire.POLL;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.ReceiveOptions;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What sends cost, and how the manifest stays small. */
class StorageTest {
  @Test
  void aQuietQueuePaysOnePutASend() {
    World world = new World();
    TestQueue queue = world.node().create("q");
    queue.wire().resetCounts();

    numbered(10).forEach(queue::send);

    assertThat(queue.wire().count(COMMIT)).isEqualTo(queue.wire().count(ANY)).isEqualTo(10);
  }

  @Test
  void aBacklogOfTinySendsFromShortLivedProcessesBecomesLargeSegments() {
    World world = new World();
    world.node().create("q");
    List<String> labels = numbered(300);

    for (String label : labels) {
      TestQueue process = world.node().open("q");
      process.send(label + " ".repeat(1000));
      process.node().close();
      assertThat(world.bytes("manifests/q/0.0").length).isLessThan(72 << 10);
    }

    assertThat(world.keys("data/")).hasSize(4).allMatch(key -> world.bytes(key).length > 60_000);
    assertThat(world.node().open("q").drain()).isEqualTo(labels);
  }

  @Test
  void aLongBacklogIsPagedAndComesBackInOrderLeavingNothing() {
    World world = new World(World.TINY);
    TestQueue queue = world.node().create("q");
    List<String> labels = numbered(4000);

    for (int i = 0; i < labels.size(); i += 8) {
      queue.send(labels.subList(i, i + 8));
      assertThat(world.bytes("manifests/q/0.0").length).isLessThan(2500);
    }

    TestQueue reader = world.node().open("q");
    assertThat(labels(reader.peek())).isEqualTo(labels);
    assertThat(reader.drain()).isEqualTo(labels);
    reader.gc();
    assertThat(world.keys("data/")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 14, 15, 16, 17, 40})
  void aReaderFindsTheNewestCommitOfARingInAFewReadsHoweverFarBehind(int commits) {
    World world = new World();
    TestNode writer = world.node();
    writer.wire.declareWriteInterval(ofSeconds(1));
    TestQueue queue = writer.create("q");
    TestQueue behind = world.node().open("q");
    numbered(commits).forEach(queue::send);
    behind.wire().resetCounts();
    TestNode cold = world.node();

    assertThat(behind.stats().ready()).isEqualTo(commits);
    TestQueue fresh = cold.open("q");

    assertThat(behind.wire().count(Wire.is(StorePort.Verb.GET, "manifests/q/")))
        .isLessThanOrEqualTo(6);
    assertThat(cold.wire.count(POLL)).isEqualTo(5);
    assertThat(fresh.drain()).isEqualTo(numbered(commits));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1000})
  void racingNodesDeliverEveryMessageOnce(int writeIntervalMillis) {
    World world = new World(new SizeLimits(1024, 8, 4, 512, 2, 2, 5120, 64));
    List<TestQueue> queues = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      TestNode node = world.node(OkuriOptions.defaults().withTimeout(ofMinutes(5)));
      node.wire.declareWriteInterval(ofMillis(writeIntervalMillis));
      node.wire.varyLatency();
      queues.add(node.create("q", QueueOptions.none().withVisibility(ofHours(1))));
    }
    List<CompletableFuture<?>> calls = new ArrayList<>();
    List<String> received = new ArrayList<>();

    for (int i = 0; i < 600; i++) {
      TestQueue receiver = queues.get((i / 7) % 4);
      calls.add(queues.get(i % 4).startSend("m" + i + " ".repeat(i % 300)));
      calls.add(
          receiver
              .startReceive(ReceiveOptions.upTo(i % 2 + 1))
              .thenCompose(
                  some -> {
                    received.addAll(labels(some));
                    return receiver.startSettle(some, new Settle.Ack());
                  }));
      world.run(ofMillis(40));
    }
    calls.forEach(world::await);
    received.addAll(queues.get(0).drain());

    assertThat(received).containsExactlyInAnyOrderElementsOf(numbered(600));
    assertThat(queues).allMatch(queue -> queue.node().faults.isEmpty());
  }

  @Test
  void scatteredMessagesAreChargedForTheSpansThatMustBeReadToGetThem() {
    World world = new World(World.TINY);
    TestQueue queue = world.node().create("q");
    queue.send(Collections.nCopies(160, "x".repeat(90)));
    List<ClaimedMessage> all = new ArrayList<>();
    while (all.size() < 160) {
      all.addAll(queue.receive(160));
    }
    // Three of each eight are left: too many for the segment to be compacted.
    List<ClaimedMessage> middles =
        all.stream().filter(m -> (m.decodedReceipt().position() + 1) % 8 > 2).toList();
    queue.settle(middles, new Settle.Ack());
    world.run(ofMinutes(1));

    assertThat(queue.receive(160)).hasSizeBetween(2 * 3, 5 * 3);
  }
}
