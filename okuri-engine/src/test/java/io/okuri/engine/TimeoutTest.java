package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.TestQueue.numbered;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Message;
import io.okuri.ReceiveOptions;
import io.okuri.SendResult;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.worker.WorkerSettings;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every call ends within its timeout of 30 seconds, and waiting on a slow link is no fault. */
class TimeoutTest {
  private static final Duration LIMIT = ofMillis(31_500);

  private final World world = new World();
  private final TestQueue queue = world.node().create("q");

  @ParameterizedTest
  @ValueSource(strings = {"send", "large send", "ack", "receive", "stats"})
  void aCallThatComesWhileAnotherHangsDoesNotWaitTwice(String kind) {
    queue.send("a", "b");
    List<ClaimedMessage> claimed = queue.receive(1);
    Supplier<CompletableFuture<?>> call =
        () ->
            switch (kind) {
              case "send" -> queue.startSend("x");
              case "large send" -> queue.startSend(Message.of(new byte[3 << 20]));
              case "ack" -> queue.startSettle(claimed, new Settle.Ack());
              case "receive" -> queue.startReceive(ReceiveOptions.upTo(1));
              default -> queue.queue().admin().stats();
            };
    queue.wire().always(Wire.ANY, RequestFault.REQUEST_HELD);
    List<CompletableFuture<Duration>> took = new ArrayList<>();

    for (int second = 0; second < 100; second += 7) {
      Duration began = world.elapsed();
      took.add(
          call.get()
              .handle(
                  (value, failure) -> failure == null ? ofDays(1) : world.elapsed().minus(began)));
      world.run(ofSeconds(7));
    }

    assertThat(world.await(Futures.all(took))).allMatch(time -> time.compareTo(LIMIT) <= 0);
  }

  @Test
  void aSendThatTimesOutUnwrittenNeverLandsAndOneThatWasWrittenIsUnknown() {
    Wire.Trap hang = queue.wire().once(Wire.COMMIT, RequestFault.REQUEST_HELD);
    Wire.Trap reads = queue.wire().always(Wire.POLL, RequestFault.REQUEST_HELD);
    CompletableFuture<?> written = queue.startSend("written");
    world.run(ofSeconds(1));
    CompletableFuture<?> unwritten = queue.startSend("unwritten");

    assertThatThrownBy(() -> world.await(written)).isInstanceOf(UnknownOutcomeException.class);
    assertThatThrownBy(() -> world.await(unwritten)).isInstanceOf(StoreException.class);
    hang.release();
    reads.release();
    world.run(ofMinutes(1));
    assertThat(queue.drain()).containsExactly("written");
  }

  @Test
  void aCreateEndsThoughTheStoreHangsHalfwayThrough() {
    TestNode node = world.node();
    node.wire.always(request -> request.key().startsWith("probes/"), RequestFault.REQUEST_HELD);
    Duration began = world.elapsed();

    assertThatThrownBy(() -> node.create("other")).hasMessageContaining("no answer");

    assertThat(world.elapsed().minus(began)).isLessThan(LIMIT);
  }

  @Test
  void aClaimThatCouldNotBeReadDuringAnOutageSpendsNoAttempt() {
    queue.send(large("a"));
    TestQueue reader = world.node().open("q");
    Wire.Trap downloads = reader.wire().always(Wire.DOWNLOAD, RequestFault.THROTTLED);
    CompletableFuture<?> receive = reader.startReceive(ReceiveOptions.upTo(1));
    downloads.awaitSprung();
    Wire.Trap outage = reader.wire().always(Wire.ANY, RequestFault.THROTTLED);

    world.run(ofMinutes(3));
    outage.release();
    world.run(ofSeconds(5));

    assertThat(receive).isCompletedExceptionally();
    assertThat(queue.receiveOne().attempt()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"1000000, 1", "1000000, 20", "100000, 1"})
  void aFullSendBufferGoesThroughASlowLinkAtMostOfItsSpeed(long speed, int queues) {
    List<TestQueue> targets = numbered(queues).stream().map(queue.node()::create).toList();
    queue.wire().limitSpeed(speed);
    Message message = Message.of(new byte[10_000]);
    Duration began = world.elapsed();

    world.await(
        Futures.each(
            IntStream.range(0, 3200).boxed().toList(),
            i -> targets.get(i % queues).startSend(message)));

    assertThat(world.elapsed().minus(began)).isLessThan(ofSeconds(32_000_000 / speed * 11 / 10));
  }

  @ParameterizedTest
  @ValueSource(longs = {1_000_000, 300_000})
  void manyReceivesShareASlowLinkAndGetEachMessageOnce(long speed) {
    queue.send(Collections.nCopies(3000, " ".repeat(20_000)));
    TestQueue reader = world.node().open("q");
    reader.wire().limitSpeed(speed);
    Duration began = world.elapsed();

    TestWorker worker =
        reader
            .worker(m -> TestWorker.OK)
            .concurrency(64)
            .batch(100)
            .runUntil(WorkerSettings.Until.EMPTY);

    assertThat(worker.started).hasSize(3000).allMatch(m -> m.attempt() == 1);
    assertThat(reader.node().faults).isEmpty();
    assertThat(world.elapsed().minus(began)).isLessThan(ofSeconds(60_000_000 / speed * 5 / 4));
  }

  @Test
  void aReceiveOutlastsItsTimeoutOnlyWhileItsDownloadsKeepFinishing() {
    queue.send(Collections.nCopies(800, " ".repeat(20_000)));
    TestQueue reader = world.node().open("q");
    reader.wire().limitSpeed(300_000);

    assertThat(reader.receive(800)).hasSize(800);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneUploadThatHangsHoldsUpNoOtherQueue(boolean warm) {
    TestQueue other = queue.node().create("other");
    for (int i = 0; warm && i < 5; i++) {
      other.send(Message.of(new byte[3 << 20]));
    }
    queue.wire().once(Wire.is(StorePort.Verb.PUT, "data/q/"), RequestFault.REQUEST_HELD);
    CompletableFuture<?> hung = queue.startSend(Message.of(new byte[3 << 20]));

    while (!hung.isDone()) {
      Duration began = world.elapsed();
      other.send(Message.of(new byte[warm ? 2_000_000 : 100_000]));
      assertThat(world.elapsed().minus(began)).isLessThan(ofSeconds(1));
      world.run(ofSeconds(2));
    }
  }

  @Test
  void anOverdueUploadDoesNotWaitBehindALaterOneThatHangs() {
    TestQueue other = queue.node().create("other");
    queue.wire().always(Wire.UPLOAD, RequestFault.REQUEST_HELD);
    Duration began = world.elapsed();
    // More than a producer starts at once, so the last reach the link after the other queue's.
    List<CompletableFuture<SendResult>> early =
        Stream.generate(() -> queue.startSend(Message.of(new byte[3 << 20]))).limit(12).toList();
    world.run(ofSeconds(20));
    CompletableFuture<?> later = other.startSend(Message.of(new byte[3 << 20]));

    world.runUntil(() -> early.stream().allMatch(CompletableFuture::isCompletedExceptionally));

    assertThat(world.elapsed().minus(began)).isLessThan(LIMIT);
    assertThat(later).isNotDone();
  }
}
