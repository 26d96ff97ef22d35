package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.labels;
import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.TestQueue.numbered;
import static io.okuri.engine.world.TestWorker.OK;
import static io.okuri.engine.world.Wire.DOWNLOAD;
import static io.okuri.engine.world.Wire.UPLOAD;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Message;
import io.okuri.QueueOptions;
import io.okuri.RetryLaterException;
import io.okuri.Settlement;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.worker.WorkerSettings.Until;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.TestWorker.Act;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Ordered promise, in virtual time. A label's first letter is its group. */
class FifoTest {
  private static final QueueOptions FIFO = QueueOptions.none().withFifo(true);

  private final World world = new World();
  private final TestQueue queue = world.node().create("q", FIFO);

  @Test
  void contradictorySendsAreRefusedWithTheReason() {
    TestQueue standard = queue.node().create("standard");

    assertThatThrownBy(() -> queue.queue().check(Message.of("x")))
        .hasMessageContaining("needs a group");
    assertThatThrownBy(() -> queue.queue().check(message("a").withDelay(ofSeconds(1))))
        .hasMessageContaining("the queue's delay");
    assertThatThrownBy(() -> standard.queue().check(message("a")))
        .hasMessageContaining("not a FIFO");
  }

  @Test
  void sendingToAGroupThatHasAMessageInFlightLeavesItLocked() {
    send(queue, "a1");
    ClaimedMessage first = queue.receiveOne();

    send(queue, "a2", "b1");

    assertThat(labels(queue.receive(10))).containsExactly("b1");
    queue.ack(first);
    assertThat(labels(queue.receive(10))).containsExactly("a2");
  }

  @Test
  void extendingTheFirstOfThreeKeepsTheWholeGroupThoughTheOthersExpire() {
    send(queue, "a1", "a2", "a3");
    List<ClaimedMessage> three = queue.receive(3);

    queue.extend(three.get(0), ofMinutes(5));
    world.run(ofMinutes(2));
    assertThat(queue.receive(10)).isEmpty();

    world.run(ofMinutes(4));
    assertThat(labels(queue.receive(10))).containsExactly("a1", "a2", "a3");
  }

  @Test
  void takingOverPartOfAGroupFencesTheOldHolderFromTheRest() {
    send(queue, "a1", "a2");
    List<ClaimedMessage> old = queue.receive(2);
    world.run(ofMinutes(1));

    ClaimedMessage taken = queue.receiveOne();

    assertThat(queue.extend(old.get(1), ofMinutes(1))).isEqualTo(Settlement.STALE);
    queue.ack(taken);
    assertThat(queue.drain()).containsExactly("a2");
  }

  @Test
  void heldMessagesOnDifferentTermsComeBackInOrder() {
    send(queue, "a1", "a2", "a3", "a4", "a5");
    List<ClaimedMessage> four = queue.receive(4);

    queue.settle(List.of(four.get(1), four.get(3)), new Settle.Release(Duration.ZERO));
    queue.settle(List.of(four.get(0), four.get(2)), new Settle.Nack(Duration.ZERO));

    assertThat(queue.drain()).containsExactly("a1", "a2", "a3", "a4", "a5");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10})
  void afterAHandlerFailsInTheMiddleOfAGroupTheRestIsNotAckedBeforeIt(int batch) {
    List<String> all = IntStream.range(0, 60).mapToObj(i -> "a" + i).toList();
    send(queue, all.toArray(String[]::new));

    TestWorker worker =
        queue
            .worker(
                m -> m.text().equals("a35") && m.attempt() < 3 ? Act.fail(new IOException()) : OK)
            .concurrency(4)
            .batch(batch)
            .runUntil(Until.EMPTY);

    List<String> ran = labels(worker.started);
    int success = ran.lastIndexOf("a35");
    assertThat(ran.subList(success, ran.size())).isEqualTo(all.subList(35, 60));
    assertThat(ran.subList(0, success)).startsWith(all.subList(0, 36).toArray(String[]::new));
    if (batch == 1) {
      assertThat(ran.subList(35, success)).containsOnly("a35");
    }
    assertThat(worker.mostAtOnce).isEqualTo(1);
    assertThat(worker.started).allMatch(m -> m.attempt() == 1 || m.text().equals("a35"));
  }

  @Test
  void aLargeSendThatUploadsSlowlyStaysAheadOfASmallOneThatFollowsIt() {
    Wire.Trap slow = queue.wire().once(UPLOAD, RequestFault.REQUEST_HELD);
    var large = queue.startSend(message(large("a1")));
    slow.awaitSprung();
    var small = queue.startSend(message("a2"));
    world.run(ofSeconds(5));
    assertThat(small).isNotDone();

    slow.release();

    assertThat(world.await(small).sequence().orElseThrow())
        .isGreaterThan(world.await(large).sequence().orElseThrow());
    assertThat(queue.drain()).containsExactly("a1", "a2");
  }

  @Test
  void aFailedSendFailsThoseOfItsGroupBehindItAndNoOthers() {
    Wire.Trap refusal = queue.wire().once(UPLOAD, RequestFault.FORBIDDEN);
    var first = queue.startSend(message(large("a1")));
    queue.queue().flush();
    world.run(ofMillis(1));
    var other = queue.startSend(message(large("b1")));
    queue.queue().flush();
    world.run(ofMillis(1));
    var behind = queue.startSend(message("a2"));

    refusal.awaitSprung();
    world.await(other);

    assertThat(first).isCompletedExceptionally();
    assertThat(behind).isCompletedExceptionally();
    assertThat(queue.drain()).containsExactly("b1");
  }

  @Test
  void aDeadLetterUnblocksItsGroupAndKeepsIt() {
    send(queue, "a1", "a2");

    queue.settle(queue.receiveOne(), new Settle.DeadLetterNow("bad"));

    assertThat(queue.drain()).containsExactly("a2");
    world.run(ofSeconds(1));
    assertThat(world.node().open("q-dlq").peek().get(0).group()).contains("a");
  }

  @Test
  void aShorterDelayDoesNotLetAMessageOvertakeItsGroup() {
    queue.configure(QueueOptions.none().withDelay(ofMinutes(10)));
    send(queue, "a1");
    queue.configure(QueueOptions.none().withDelay(Duration.ZERO));
    send(queue, "a2", "b1");

    assertThat(queue.drain()).containsExactly("b1");
    assertThat(queue.stats().delayed()).isEqualTo(1);
    world.run(ofMinutes(10));
    assertThat(queue.drain()).containsExactly("a1", "a2");
  }

  @Test
  void damageStopsItsGroupAndNoOther() {
    send(queue, large("a1"));
    String key = world.keys("data/").get(0);
    send(queue, "a2", "b1");
    byte[] bytes = world.bytes(key);
    bytes[bytes.length - 1] ^= 1;
    world.overwrite(key, bytes);
    TestQueue reader = world.node().open("q");

    assertThat(reader.drain()).containsExactly("b1");

    reader.operate(AdminOperations::repair);
    assertThat(reader.drain()).containsExactly("a2");
  }

  @Test
  void aBlockedGroupOf120000MessagesHoldsUpNoOtherAndIsCheapToSkip() {
    world.await(Futures.each(numbered(120_000), label -> queue.startSend(message("a"))));
    queue.nack(queue.receiveOne(), ofHours(1));
    send(queue, "b1");
    TestQueue cold = world.node().open("q");

    assertThat(labels(cold.receive(10))).containsExactly("b1");
    assertThat(cold.wire().count(DOWNLOAD)).isLessThanOrEqualTo(2);
  }

  @Test
  void aGroupThatStaysBlockedDoesNotPinWhatPassesIt() {
    World small = new World(new SizeLimits(1024, 8, 4, 512, 16, 2, 5120, 4));
    TestQueue tiny = small.node().create("q", FIFO);
    send(tiny, "a");
    tiny.nack(tiny.receiveOne(), ofHours(1));

    for (int i = 0; i < 60; i++) {
      send(
          tiny,
          Stream.of("a" + i, "b", "b", "b", "b", "b", "b", "b")
              .map(s -> "%-90s".formatted(s))
              .toArray(String[]::new));
      assertThat(tiny.drain()).hasSize(7).containsOnly("b");
    }
    small.run(ofHours(1));

    assertThat(small.keys("data/").stream().mapToInt(key -> small.bytes(key).length).sum())
        .isLessThan(60 * 400);
    assertThat(tiny.drain())
        .isEqualTo(
            Stream.concat(Stream.of("a"), IntStream.range(0, 60).mapToObj(i -> "a" + i)).toList());
  }

  @Test
  void fourWorkersKeepAHundredGroupsInOrderThroughKillsAndAPoisonedGroup() {
    TestQueue sharded = queue.node().create("sharded", FIFO.withShards(2));
    world.await(
        Futures.each(
            IntStream.range(0, 3000).boxed().toList(),
            i -> sharded.startSend(Message.of("" + i / 100).withGroup("g" + i % 100))));
    Map<String, Integer> furthest = new HashMap<>();
    List<String> outOfOrder = new ArrayList<>();
    Function<ClaimedMessage, Act> handler =
        m -> {
          String group = m.group().orElseThrow();
          int number = Integer.parseInt(m.text());
          int last = furthest.getOrDefault(group, -1);
          if (number != last && number != last + 1) {
            outOfOrder.add(group + " " + number);
          }
          if (group.equals("g7") && number == 3) {
            return Act.fail(new RetryLaterException(ofHours(1)));
          }
          furthest.merge(group, number, Math::max);
          return Act.succeedAfter(ofMillis(50));
        };
    Deque<TestWorker> workers = new ArrayDeque<>();

    for (int i = 0; i < 10; i++) {
      workers.add(world.node().open("sharded").worker(handler).concurrency(4).start());
      if (workers.size() > 4) {
        workers.remove().queue.node().kill();
      }
      world.run(ofSeconds(1));
    }
    world.run(ofMinutes(5));

    assertThat(outOfOrder).isEmpty();
    assertThat(furthest.remove("g7")).isEqualTo(2);
    assertThat(furthest.values()).hasSize(99).containsOnly(29);
  }

  @Test
  void aLongBacklogOfManyBusyGroupsDelaysNoFirstClaimAndIsReadOnce() {
    for (int batch = 0; batch < 100; batch++) {
      world.await(
          Futures.each(
              numbered(20),
              group -> queue.startSend(Message.of("x".repeat(2000)).withGroup(group))));
    }
    TestQueue cold = world.node().open("q");
    cold.worker(m -> Act.succeedAfter(ofHours(1))).concurrency(32).start().awaitStarted(20);
    assertThat(cold.wire().count(DOWNLOAD)).isLessThan(20);

    world.run(ofSeconds(5));
    cold.wire().resetCounts();
    world.run(ofSeconds(5));
    assertThat(cold.wire().count(DOWNLOAD)).isZero();
  }

  private static Message message(String label) {
    return Message.of(label).withGroup(label.substring(0, 1));
  }

  private static void send(TestQueue queue, String... labels) {
    queue.world().await(Futures.each(List.of(labels), label -> queue.startSend(message(label))));
  }
}
