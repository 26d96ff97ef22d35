package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.labels;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.ReceiveOptions;
import io.okuri.Settlement;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the SQS gateway asks for, beside what other callers get. A label starts with its group. */
class SqsRulesTest {
  private static final QueueOptions FIFO = QueueOptions.none().withFifo(true);

  private final World world = new World();
  private final TestQueue queue = world.node().create("q", FIFO);

  @Test
  void aClaimIsFilledFromOneGroupBeforeTheNext() {
    send("a1", "b1", "c1", "a2", "b2", "a3", "b3");

    assertThat(labels(receive(queue, 5))).containsExactlyInAnyOrder("a1", "a2", "a3", "b1", "b2");
    assertThat(labels(receive(queue, 5))).containsExactly("c1");
  }

  @Test
  void otherCallersStillGetTheOldestMessages() {
    send("a1", "b1", "c1", "a2", "a3");

    assertThat(labels(queue.receive(3))).containsExactly("a1", "b1", "c1");
  }

  @ParameterizedTest
  @CsvSource({"10, 1, true", "10, 100, false", "100, 50, false"})
  void eachOfAsManyReceiversAsInterleavedGroupsGetsOne(int groups, int sentAtOnce, boolean large) {
    for (int sent = 0; sent < 12 * groups; sent += sentAtOnce) {
      int first = sent;
      queue.send(
          sentAtOnce,
          i ->
              Message.of(large ? TestQueue.large("x") : "x").withGroup("g" + (first + i) % groups));
    }

    for (int receiver = 0; receiver < groups; receiver++) {
      assertThat(receive(queue, 10))
          .extracting(message -> message.group().orElseThrow())
          .hasSize(10)
          .containsOnly("g" + receiver);
    }
  }

  @Test
  void theSearchForAGroupsNextMessageDoesNotReadTheBacklog() {
    for (int batch = 0; batch < 60; batch++) {
      int first = batch * 500;
      queue.send(500, i -> Message.of("x".repeat(100)).withGroup("g" + (first + i)));
    }
    TestQueue cold = world.node().open("q");

    assertThat(receive(cold, 10)).hasSize(10);
    assertThat(cold.wire().count(Wire.is(StorePort.Verb.GET, ""))).isLessThan(20);
  }

  @Test
  void aGroupThatIsTakenOverIsFilledUpToo() {
    send("a1", "b1", "a2", "a3");
    receive(queue, 1);
    world.run(ofSeconds(31));

    assertThat(labels(receive(queue, 3))).containsExactly("a1", "a2", "a3");
  }

  @Test
  void aGroupsFirstMessageComesBackWhileItsSecondIsHeld() {
    send("a1", "a2", "a3");
    List<ClaimedMessage> first = receive(queue, 2);
    queue.extend(first.get(0), Duration.ZERO);

    assertThat(queue.receive(10)).isEmpty();
    List<ClaimedMessage> again = receive(queue, 10);
    assertThat(labels(again)).containsExactly("a1");

    assertThat(queue.ack(again.get(0))).isEqualTo(Settlement.APPLIED);
    assertThat(receive(queue, 10)).isEmpty();
    assertThat(queue.ack(first.get(1))).isEqualTo(Settlement.APPLIED);
    assertThat(labels(receive(queue, 10))).containsExactly("a3");
  }

  @Test
  void itComesBackThoughAnOrdinaryReceiveWaitsInFront() {
    send("a1", "a2");
    List<ClaimedMessage> first = receive(queue, 2);
    var ordinary = queue.startReceive(ReceiveOptions.upTo(1).withWait(ofSeconds(20)));
    queue.extend(first.get(0), Duration.ZERO);

    assertThat(labels(receive(queue, 10))).containsExactly("a1");
    assertThat(ordinary).isNotDone();
  }

  @Test
  void aSecondMessageNeverComesBackBeforeTheFirst() {
    send("a1", "a2");
    queue.extend(receive(queue, 2).get(1), Duration.ZERO);

    assertThat(receive(queue, 10)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeadLetterHasArrivedWhenTheReceiveThatMadeItEnds(boolean coordinated) {
    QueueOptions once = QueueOptions.none().withMaxAttempts(1).withVisibility(Duration.ZERO);
    if (coordinated) {
      world.peer(OkuriOptions.defaults()).join(true);
    }
    TestQueue source =
        (coordinated ? world.peer(OkuriOptions.defaults()).join(false) : world.node())
            .create("source", once);
    TestQueue dead = world.node().create("source-dlq");
    source.send("poison");
    receive(source, 1);

    assertThat(receive(source, 1)).isEmpty();
    assertThat(labels(dead.receive(1))).containsExactly("poison");
    assertThat(source.node().forwards > 0).isEqualTo(coordinated);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5_000})
  void aPurgeForgetsKeysOnlyIfAsked(int keys) {
    queue.send(keys, i -> message("a").withDedupKey("k" + i));
    world.run(ofSeconds(10));

    queue.operate(AdminOperations::purge);
    assertThat(queue.send(message("a").withDedupKey("k0")).repeat()).isTrue();
    queue.operate(AdminOperations::purgeWithDedupKeys);
    assertThat(queue.send(message("a").withDedupKey("k0")).repeat()).isFalse();
  }

  @Test
  void aMoveThatIsRepeatedAfterSuchAPurgeBringsNoSecondCopy() {
    TestQueue source = world.node().create("source", QueueOptions.none().withMaxAttempts(1));
    TestQueue dead = world.node().create("source-dlq");
    Wire.Trap arrival =
        source
            .wire()
            .once(Wire.is(StorePort.Verb.PUT, "manifests/source-dlq/"), RequestFault.REPLY_HELD);
    source.send("job");
    source.nack(source.receiveOne(), Duration.ZERO);
    arrival.awaitSprung();
    source.node().kill();
    assertThat(dead.drain()).containsExactly("job");

    dead.operate(AdminOperations::purgeWithDedupKeys);
    world.run(ofSeconds(60));
    TestQueue heir = world.node().open("source");
    heir.receive(1);
    world.run(ofSeconds(5));

    assertThat(heir.stats().isEmpty()).isTrue();
    assertThat(dead.drain()).isEmpty();
  }

  private static List<ClaimedMessage> receive(TestQueue from, int max) {
    return from.receive(ReceiveOptions.upTo(max).withSqsRules());
  }

  private static Message message(String label) {
    return Message.of(label).withGroup(label.substring(0, 1));
  }

  private void send(String... labels) {
    queue.send(labels.length, i -> message(labels[i]));
  }
}
