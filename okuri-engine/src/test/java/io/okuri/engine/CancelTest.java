package io.okuri.engine;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.okuri.JobChange;
import io.okuri.JobChange.Outcome;
import io.okuri.JobStatus;
import io.okuri.Message;
import io.okuri.MessageFilter;
import io.okuri.MessagePage;
import io.okuri.MessageState;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueueStats;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Cancelling and retrying messages in each state. */
class CancelTest {
  private static final QueueOptions KEEP = QueueOptions.none().withKeep(ofHours(1));
  private static final TestWorker.Act LONG = TestWorker.Act.succeedAfter(ofMinutes(5));

  private World world = new World();

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aMessageThatNobodyHoldsIsNeverDelivered(int format) {
    TestQueue queue = world.node().create("q", QueueOptions.none().withFormat(format));
    UUID retrying = queue.send(Message.of("retrying")).id();
    queue.nack(queue.receiveOne(), ofMinutes(1));
    UUID ready = queue.send(Message.of("ready")).id();
    UUID delayed = queue.send(Message.of("delayed").withDelay(ofMinutes(1))).id();
    queue.send("kept");
    TestQueue other = world.node().open("q");

    assertThat(Stream.of(retrying, ready, delayed).map(id -> other.cancel(id).outcome()))
        .containsOnly(Outcome.CANCELLED);
    assertThat(other.cancel(ready).outcome()).isEqualTo(Outcome.NOT_FOUND);
    world.run(ofMinutes(2));
    assertThat(queue.drain()).containsExactly("kept");
  }

  @ParameterizedTest
  @CsvSource({"1,false", "2,false", "2,true"})
  void aBusyWorkerHearsWithinTwoSeconds(int format, boolean coordinated) {
    if (coordinated) {
      world.peer(OkuriOptions.defaults()).join(true);
    }
    TestNode node = coordinated ? world.peer(OkuriOptions.defaults()).join(false) : world.node();
    TestQueue queue = node.create("q", QueueOptions.none().withFormat(format).withMaxAttempts(1));
    TestQueue other = world.node().open("q");
    TestWorker worker = queue.worker(job -> LONG).stoppingWhenCancelled().start();

    for (int job = 1; job <= 20; job++) {
      UUID id = other.send(Message.of("job")).id();
      worker.awaitStarted(job);
      world.run(ofMillis(137L * job));
      assertThat(other.cancel(id).outcome()).isEqualTo(Outcome.SIGNALLED);
      world.run(ofSeconds(2));
      assertThat(worker.cancelled).hasSize(job);
    }

    worker.stop();
    assertThat(other.stats()).isEqualTo(new QueueStats(0, 0, 0, 0, Optional.empty()));
  }

  @Test
  void busyWorkersAskTheirCoordinatorAndNotTheBucket() {
    TestQueue queue =
        world
            .peer(OkuriOptions.defaults())
            .join(true)
            .create("q", QueueOptions.none().withVisibility(ofHours(1)));
    List<TestQueue> nodes =
        Stream.generate(() -> world.peer(OkuriOptions.defaults()).join(false).open("q"))
            .limit(20)
            .toList();
    queue.send(20, i -> Message.of("job"));
    nodes.forEach(node -> node.worker(job -> LONG).start().awaitStarted(1));
    nodes.forEach(node -> node.wire().resetCounts());
    queue.wire().resetCounts();

    world.run(ofMinutes(1));

    assertThat(nodes).allMatch(node -> node.wire().count(Wire.ANY) == 0);
    assertThat(queue.wire().count(Wire.POLL)).isBetween(50L, 160L);
  }

  @Test
  void aHandlerThatStillReturnsHasSucceededAndOneThatFailsIsCancelled() {
    TestQueue queue = world.node().create("q", KEEP.withMaxAttempts(1));
    UUID returns = queue.send(Message.of("returns")).id();
    UUID fails = queue.send(Message.of("fails")).id();
    queue
        .worker(
            job ->
                new TestWorker.Act(
                    ofSeconds(10),
                    Optional.<Throwable>of(new IOException()).filter(e -> job.id().equals(fails))))
        .concurrency(2)
        .start()
        .awaitStarted(2);

    Stream.of(returns, fails).forEach(queue::cancel);
    assertThat(queue.job(fails).orElseThrow().isCancelling()).isTrue();
    world.run(ofSeconds(15));

    assertThat(queue.job(returns).orElseThrow().state()).isEqualTo(JobStatus.State.SUCCEEDED);
    assertThat(queue.job(fails).orElseThrow().state()).isEqualTo(JobStatus.State.CANCELLED);
    assertThat(queue.stats().deadLetters()).isZero();
    assertThat(queue.cancel(fails).outcome()).isEqualTo(Outcome.FINISHED);
  }

  @Test
  void aPrefetchedJobIsDroppedBeforeItStarts() {
    TestQueue queue = world.node().create("q", KEEP);
    TestWorker worker =
        queue.worker(job -> job.text().equals("slow") ? LONG : TestWorker.OK).start();
    queue.send(50, i -> Message.of("quick"));
    worker.awaitStarted(50);
    var slow = queue.startSend("slow");
    UUID prefetched = queue.send(Message.of("prefetched")).id();
    worker.awaitStarted(51);
    assertThat(slow).isDone();

    assertThat(world.node().open("q").cancel(prefetched).outcome()).isEqualTo(Outcome.SIGNALLED);
    world.run(ofMinutes(6));

    assertThat(worker.started).hasSize(51);
    assertThat(queue.job(prefetched).orElseThrow())
        .returns(JobStatus.State.CANCELLED, JobStatus::state)
        .returns(0, JobStatus::attempts);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCancelledJobWhoseHolderDiesIsNotTakenOver(boolean someoneReceives) {
    TestQueue holder = world.node().create("q", KEEP);
    UUID id = holder.send(Message.of("job")).id();
    holder.worker(job -> LONG).start().awaitStarted(1);
    holder.node().kill();
    TestQueue other = world.node().open("q");
    assertThat(other.cancel(id).outcome()).isEqualTo(Outcome.SIGNALLED);
    world.run(ofMinutes(1));

    if (someoneReceives) {
      assertThat(other.drain()).isEmpty();
    }
    assertThat(other.job(id).orElseThrow().state()).isEqualTo(JobStatus.State.CANCELLED);
  }

  @Test
  void cancellingOrRetryingTheFirstMessageOfAGroupFreesIt() {
    TestQueue queue = world.node().create("q", QueueOptions.none().withFifo(true));
    UUID first = queue.send(Message.of("first").withGroup("g")).id();
    queue.send(Message.of("second").withGroup("g"));
    queue.nack(queue.receiveOne(), ofHours(1));
    assertThat(queue.receive(1)).isEmpty();

    assertThat(queue.retry(first).outcome()).isEqualTo(Outcome.READY);
    queue.nack(queue.receiveOne(), ofHours(1));
    assertThat(queue.cancel(first).outcome()).isEqualTo(Outcome.CANCELLED);

    assertThat(queue.drain()).containsExactly("second");
  }

  @Test
  void aRetryKeepsTheAttemptsAndLeavesAClaimAlone() {
    world = new World(World.TINY);
    TestQueue queue = world.node().create("q");
    queue.send(40, i -> Message.of("m" + i));
    List<ClaimedMessage> all = queue.receive(40);
    all.subList(1, 40)
        .forEach(job -> queue.settle(job, new Settle.Nack(ofHours(1), "failed " + job.text())));
    world.run(ofSeconds(5));
    assertThat(world.manifest("q", 0).state().lanes())
        .as("some were relocated")
        .anyMatch(Lane::isDelayLane);
    assertThat(queue.peek(MessageFilter.all().withStates(MessageState.RETRYING)))
        .hasSize(39)
        .allMatch(
            job ->
                job.lastError().equals(Optional.of("failed " + job.text()))
                    && job.dueAt().isPresent());

    assertThat(queue.retry(all.get(0).id()).outcome()).isEqualTo(Outcome.IN_FLIGHT);
    assertThat(
            queue.change(
                queue.queue().retrying(MessageFilter.all().withStates(MessageState.RETRYING))))
        .hasSize(39);

    assertThat(queue.receive(40)).hasSize(39).allMatch(job -> job.attempt() == 2);
  }

  @Test
  void aMessageInAFifoQueuesDelayIsNotHurried() {
    TestQueue queue =
        world.node().create("q", QueueOptions.none().withFifo(true).withDelay(ofMinutes(1)));

    assertThat(queue.retry(queue.send(Message.of("m").withGroup("g")).id()).outcome())
        .isEqualTo(Outcome.DELAYED);
    assertThat(queue.receive(1)).isEmpty();
  }

  @Test
  void aFilterCancelsOnlyWhatPassesIt() {
    world = new World(World.TINY);
    TestQueue queue = world.node().create("q", KEEP.withShards(2));
    queue.send(
        200,
        i ->
            Message.of("m" + i)
                .withTenant("t" + i % 5)
                .withAttribute("even", "" + (i % 2 == 0))
                .withDedupKey("k" + i));

    List<JobChange> changes =
        queue.change(
            queue
                .queue()
                .cancelling(MessageFilter.all().withTenant("t0").withAttribute("even", "true")));

    assertThat(changes)
        .hasSize(20)
        .allMatch(
            change -> queue.job(change.id()).orElseThrow().state() == JobStatus.State.CANCELLED);
    assertThat(queue.drain()).hasSize(180).noneMatch(label -> label.endsWith("0"));
  }

  @Test
  void anIdIsFoundInALongBacklogInAFewRequests() {
    TestQueue queue = world.node().create("q");
    List<UUID> ids = new ArrayList<>();
    for (int batch = 0; batch < 600; batch++) {
      ids.add(queue.send(Message.of(TestQueue.large("m"))).id());
    }
    TestQueue fresh = world.node().open("q");
    fresh.wire().resetCounts();

    assertThat(fresh.cancel(ids.get(150)).outcome()).isEqualTo(Outcome.CANCELLED);
    assertThat(fresh.wire().count(Wire.DOWNLOAD)).isLessThanOrEqualTo(3);
  }

  @Test
  void pagesFromAnyNodesGiveEachMessageOnce() {
    world = new World(World.TINY);
    TestQueue queue = world.node().create("q", QueueOptions.none().withShards(3));
    queue.send(
        90,
        i ->
            Message.of("m" + i)
                .withDedupKey("k" + i)
                .withPriority(1 + i % 2)
                .withDelay(ofHours(i % 3)));
    queue.receive(5);

    List<String> seen = new ArrayList<>();
    Optional<String> token = Optional.empty();
    do {
      Optional<String> asked = token;
      MessagePage page =
          world.node().open("q").operate(admin -> admin.page(MessageFilter.all(), 7, asked));
      assertThat(page.messages()).hasSizeLessThanOrEqualTo(7);
      seen.addAll(TestQueue.labels(page.messages()));
      token = page.next();
    } while (token.isPresent());

    assertThat(seen).containsExactlyInAnyOrderElementsOf(TestQueue.numbered(90));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> queue.operate(admin -> admin.page(MessageFilter.all(), 7, Optional.of("zz?"))))
        .withMessageContaining("bad token");
  }

  @Test
  void aDeadLetterIsAnsweredWithItsQueueAfterItHasArrivedToo() {
    TestQueue queue =
        world.node().create("dies", QueueOptions.none().withKeep(ofSeconds(60)).withMaxAttempts(1));
    UUID id = queue.send(Message.of("job")).id();
    queue.nack(queue.receiveOne(), Duration.ZERO);
    world.run(ofSeconds(5));

    assertThat(queue.cancel(id).outcome()).isEqualTo(Outcome.MOVED);
    assertThat(queue.cancel(id).target()).map(QueueName::value).contains("dies-dlq");
  }
}
