package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.TestQueue.numbered;
import static io.okuri.engine.world.Wire.COMMIT;
import static io.okuri.engine.world.Wire.DOWNLOAD;
import static io.okuri.engine.world.Wire.POLL;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Damage;
import io.okuri.DamagedObjectException;
import io.okuri.Message;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.RedriveOptions;
import io.okuri.SendResult;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.manifest.DedupRun;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.value.Positions;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The Deduplicated promise, in virtual time. */
class DedupTest {
  private final World world = new World();
  private final TestQueue queue = world.node().create("q");

  @Test
  void aRepeatIsMarkedAndGetsTheFirstIdOnAnyNodeEvenAfterTheAck() {
    SendResult first = queue.send(keyed("k"));
    assertThat(queue.drain()).containsExactly("k");
    TestQueue other = world.node().open("q");

    SendResult second = other.send(keyed("k"));

    assertThat(first.repeat()).isFalse();
    assertThat(second).isEqualTo(new SendResult(first.id(), true, OptionalLong.empty()));
    assertThat(other.wire().count(COMMIT)).isZero();
    assertThat(queue.drain()).isEmpty();
  }

  @Test
  void aKeyCountsForExactlyItsWindow() {
    queue.send(keyed("k"));

    world.run(ofSeconds(299));
    assertThat(queue.send(keyed("k")).repeat()).isTrue();
    world.run(ofSeconds(1));
    assertThat(queue.send(keyed("k")).repeat()).isFalse();
  }

  @Test
  void withinOneBatchTheFirstCallWinsThoughTheOtherIsDueSooner() {
    var first = queue.startSend(Message.of("first").withDedupKey("k").withDelay(ofMinutes(2)));
    var second = queue.startSend(Message.of("second").withDedupKey("k").withDelay(ofMinutes(1)));

    assertThat(world.await(second).id()).isEqualTo(world.await(first).id());
    world.run(ofMinutes(3));
    assertThat(queue.drain()).containsExactly("first");
  }

  @Test
  void repeatsInAnUploadedSegmentTakeNoPositionAndAnUploadOfOnlyRepeatsIsDeleted() {
    sendAll(queue, List.of(large("b"), large("d")));
    sendAll(queue, List.of(large("a"), large("b"), large("c"), large("d"), large("e")));
    sendAll(queue, List.of(large("a"), large("e")));
    world.run(ofSeconds(1));

    assertThat(world.manifest("q", 0).state().log().fresh()).isEqualTo(Positions.range(0, 5));
    assertThat(world.keys("data/")).hasSize(2);
    assertThat(world.node().open("q").drain()).containsExactly("b", "d", "a", "c", "e");
  }

  @Test
  void aCachedKeyIsNoAnswerOnceTheQueueHasMovedOn() {
    queue.send(keyed("k"));
    TestQueue other = world.node().open("q");
    other.delete();
    TestQueue again = other.node().create("q");

    assertThatThrownBy(() -> queue.send(keyed("k"))).isInstanceOf(QueueNotFoundException.class);
    assertThat(again.send(keyed("k")).repeat()).isFalse();
  }

  @Test
  void aKeyStampedYearsAheadHasExpired() {
    world.node().withClockOffBy(ofDays(3000)).open("q").send(keyed("k"));

    assertThat(world.node().open("q").send(keyed("k")).repeat()).isFalse();
  }

  @Test
  void sendingAgainAfterAnUnknownOutcomeStoresOne() {
    queue.wire().once(COMMIT, RequestFault.REPLY_LOST);
    Wire.Trap blind = queue.wire().always(POLL, RequestFault.REQUEST_LOST);
    assertThatThrownBy(() -> queue.send(keyed("k"))).isInstanceOf(UnknownOutcomeException.class);
    blind.release();

    assertThat(queue.send(keyed("k")).repeat()).isTrue();
    assertThat(queue.drain()).containsExactly("k");
  }

  @Test
  void inAFifoQueueARepeatGetsTheFirstSequenceNumberAndShardsScopeKeysByGroup() {
    TestQueue fifo = queue.node().create("fifo", QueueOptions.none().withFifo(true).withShards(2));
    fifo.send(Message.of("filler").withGroup("g0"));
    SendResult first = fifo.send(keyed("k").withGroup("g0"));

    assertThat(fifo.send(keyed("k").withGroup("g0")))
        .isEqualTo(new SendResult(first.id(), true, first.sequence()));
    for (int group = 1; group < 8; group++) {
      assertThat(fifo.send(keyed("k").withGroup("g" + group)).repeat()).isFalse();
    }
  }

  @Test
  void aNewNodeChecksAKeyAmongManyInAFewReadsAndExpiredRunsAreDeleted() {
    List<SendResult> sent = sendAll(queue, numbered(40_000));
    world.run(ofSeconds(5));
    assertThat(world.bytes("manifests/q/0.0").length).isLessThan(64 << 10);
    TestQueue cold = world.node().open("q");

    assertThat(cold.send(keyed("m17")).id()).isEqualTo(sent.get(17).id());
    assertThat(cold.send(keyed("new")).repeat()).isFalse();
    assertThat(cold.wire().count(DOWNLOAD)).isBetween(1L, 8L);

    world.run(ofMinutes(5));
    queue.send("any commit");
    world.run(ofSeconds(1));
    assertThat(world.keys("data/")).noneMatch(key -> key.endsWith(".keys"));
  }

  @Test
  void aDamagedRunOfKeysFailsKeyedSendsByNameUntilItIsSetAside() {
    sendAll(queue, numbered(600));
    world.run(ofSeconds(5));
    String key =
        world.keys("data/").stream().filter(k -> k.endsWith(".keys")).findFirst().orElseThrow();
    world.overwrite(key, new byte[10]);
    TestQueue cold = world.node().open("q");

    assertThatThrownBy(() -> cold.send(keyed("new")))
        .isInstanceOf(DamagedObjectException.class)
        .hasMessageContaining(key);
    assertThat(cold.operate(AdminOperations::repair)).extracting(Damage::key).containsExactly(key);

    assertThat(cold.send(keyed("new")).repeat()).isFalse();
    assertThat(cold.gc()).isZero();
  }

  @Test
  void threeNodesRacingWithTheSameKeysToFourShardsStoreEachOnce() {
    QueueOptions four = QueueOptions.none().withShards(4);
    List<TestQueue> racers =
        Stream.generate(() -> world.node().create("s", four)).limit(3).toList();
    racers.forEach(racer -> racer.wire().varyLatency());
    List<String> keys = numbered(20_000);

    List<List<SendResult>> results =
        world.await(
            Futures.each(racers, racer -> Futures.each(keys, key -> racer.startSend(keyed(key)))));

    for (int i = 0; i < keys.size(); i++) {
      int index = i;
      List<SendResult> three = results.stream().map(all -> all.get(index)).toList();
      assertThat(three.stream().map(SendResult::id).distinct()).hasSize(1);
      assertThat(three.stream().filter(SendResult::repeat)).hasSize(2);
    }
    assertThat(racers.get(0).drain().stream().sorted()).isEqualTo(keys.stream().sorted().toList());
  }

  @Test
  void nodesThatRaceToSpillKeepFewRunsAndHardlyAKeyTwice() {
    List<TestQueue> nodes = Stream.generate(() -> world.node().open("q")).limit(8).toList();
    List<CompletableFuture<SendResult>> sends = new ArrayList<>();

    for (int i = 0; i < 15_000; i++) {
      sends.add(nodes.get(i % 8).startSend(keyed("k" + i)));
      world.run(ofMillis(1));
    }

    world.await(Futures.all(sends));
    List<DedupRun> runs = world.manifest("q", 0).state().keys().runs();
    assertThat(runs).hasSizeLessThan(12);
    assertThat(runs.stream().mapToInt(DedupRun::count).sum()).isLessThan(18_000);
  }

  @Test
  void theKeysOfMovesDoNotKeepBrieferKeysAlive() {
    TestQueue source = queue.node().create("source");
    for (int round = 0; round < 5; round++) {
      source.send("moved");
      source.redrive(RedriveOptions.to("q"));
      sendAll(queue, numbered(3000).subList(600 * round, 600 * round + 600));
    }

    world.run(ofMinutes(6));
    queue.send("any commit");

    assertThat(world.manifest("q", 0).state().keys().runs()).isEmpty();
    assertThat(world.manifest("q", 0).state().keys().recent()).hasSize(5);
  }

  private static Message keyed(String body) {
    return Message.of(body).withDedupKey(body.strip());
  }

  private List<SendResult> sendAll(TestQueue to, List<String> bodies) {
    return world.await(Futures.each(bodies, body -> to.startSend(keyed(body))));
  }
}
