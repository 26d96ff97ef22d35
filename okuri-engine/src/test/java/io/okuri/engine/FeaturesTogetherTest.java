package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.labels;
import static io.okuri.engine.world.TestQueue.large;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.JobChange.Outcome;
import io.okuri.JobStatus;
import io.okuri.JobStatus.State;
import io.okuri.Message;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.Rate;
import io.okuri.RedriveOptions;
import io.okuri.Schedule;
import io.okuri.ScheduleStatus;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.queue.ScheduleOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the docs promise of one feature, while another is in use. */
class FeaturesTogetherTest {
  private static final QueueOptions KEEP = QueueOptions.none().withKeep(ofHours(12));
  private static final QueueOptions OLD = QueueOptions.none().withFormat(1);
  private static final Schedule EACH_MINUTE = Schedule.every(ofMinutes(1));
  private static final TestWorker.Act LONG = TestWorker.Act.succeedAfter(ofHours(1));

  private final World world = new World();

  @ParameterizedTest
  @CsvSource({"dead,2", "frozen,4", "hanging,7", "forbidden,7"})
  void aCancelReachesABusyWorkerWhoseCoordinatorHasFailed(String fault, int seconds) {
    TestNode leader = peer(true);
    peer(true);
    TestQueue queue = peer(false).create("q", KEEP.withVisibility(ofMinutes(10)));
    UUID id = queue.send(Message.of("job")).id();
    TestWorker worker = queue.worker(job -> LONG).stoppingWhenCancelled().start();
    worker.awaitStarted(1);
    world.run(ofSeconds(5));

    switch (fault) {
      case "dead" -> leader.kill();
      case "frozen" -> leader.process().pauseFor(ofHours(1));
      case "hanging" -> leader.wire.always(Wire.ANY, RequestFault.SILENCE);
      default -> leader.wire.always(Wire.POLL, RequestFault.FORBIDDEN);
    }
    assertThat(world.node().open("q").cancel(id).outcome()).isEqualTo(Outcome.SIGNALLED);
    world.run(ofSeconds(seconds));

    assertThat(worker.cancelled).hasSize(1);
    world.run(ofSeconds(10));
    assertThat(state(queue, id)).contains(State.CANCELLED);
  }

  @Test
  void aCoordinatorsFailedReadForNewsCostsNoConnection() {
    TestNode leader = peer(true);
    TestNode follower = peer(false);
    TestQueue queue = follower.create("q", KEEP.withVisibility(ofMinutes(10)));
    TestQueue other = follower.create("other");
    queue.send("job");
    queue.worker(job -> LONG).start().awaitStarted(1);
    world.run(ofSeconds(5));

    leader.wire.once(Wire.POLL, RequestFault.FORBIDDEN).awaitSprung();
    world.run(ofSeconds(1));
    follower.wire.resetCounts();
    other.send("through the coordinator");

    assertThat(follower.wire.count(Wire.COMMIT)).isZero();
    assertThat(follower.peerFaults).singleElement().asString().contains("declined a request for");
  }

  @Test
  void aJobThatIsCancelledWhileItsGrantIsLostWithTheCoordinatorNeverStarts() {
    TestNode leader = peer(true);
    TestQueue queue = peer(false).create("q", KEEP);
    TestQueue operator = world.node().open("q");
    UUID id = queue.send(Message.of("job")).id();
    Wire.Trap claim = leader.wire.once(Wire.COMMIT, RequestFault.REPLY_HELD);
    TestWorker worker = queue.worker(job -> TestWorker.OK).start();
    claim.awaitSprung();

    assertThat(operator.cancel(id).outcome()).isEqualTo(Outcome.SIGNALLED);
    leader.kill();
    world.run(ofMinutes(2));

    assertThat(worker.started).isEmpty();
    assertThat(state(operator, id)).contains(State.CANCELLED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void workersFromBeforeAnUpgradeKeepToATenantsLimit(boolean coordinated) {
    Supplier<TestNode> node = () -> coordinated ? peer(true) : world.node();
    TestQueue sender = node.get().create("q", OLD);
    List<TestWorker> workers =
        Stream.generate(() -> node.get().open("q").worker(job -> LONG).concurrency(8).start())
            .limit(2)
            .toList();
    sender.send("old");
    TestQueue operator = world.node().open("q");
    operator.operate(AdminOperations::upgrade);
    operator.configure(QueueOptions.none().withMaxInFlightPerTenant(2));

    sender.send(10, i -> Message.of("acme").withTenant("acme").withDelay(ofSeconds(i % 2)));
    sender.send(Message.of("other").withTenant("other"));
    world.run(ofMinutes(5));

    assertThat(workers.stream().flatMap(worker -> labels(worker.started).stream()))
        .containsExactlyInAnyOrder("old", "acme", "acme", "other");
  }

  @Test
  void aTenantsLimitHoldsForWhatComesBackFromADeadLetterQueueOfFormatOne() {
    TestQueue queue = world.node().create("q", OLD.withDeadLetterQueue("shared"));
    queue.operate(AdminOperations::upgrade);
    queue.send(3, i -> Message.of("acme").withTenant("acme"));
    deadLetter(queue, 3);
    queue.configure(QueueOptions.none().withMaxInFlightPerTenant(1));

    assertThat(queue.redrive(RedriveOptions.fromDeadLetterQueue())).isEqualTo(3);

    assertThat(queue.receive(3)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"true,false,1", "false,false,1", "true,true,5", "false,true,5"})
  void aStoppedQueueStoresItsTicksAndDeliversThemOnceResumed(
      boolean paused, boolean overlap, int runs) {
    TestQueue queue = world.node().create("q");
    put(queue, EACH_MINUTE.withOverlap(overlap), Message.of("run"));
    TestWorker worker = queue.worker(job -> TestWorker.OK).start();
    if (paused) {
      queue.setPaused(true);
    } else {
      queue.operate(admin -> admin.holdBack(ofHours(1)));
    }
    world.run(ofSeconds(330));
    assertThat(worker.started).isEmpty();

    queue.setPaused(false);
    world.run(ofSeconds(5));

    assertThat(worker.started).hasSize(runs);
  }

  @Test
  void aRunThatHasExpiredDoesNotCostTheNextTick() {
    TestQueue queue = world.node().create("q");
    put(queue, Schedule.cron("@hourly"), Message.of("run").withExpireAfter(ofMinutes(10)));
    queue.setPaused(true);
    TestWorker worker = queue.worker(job -> TestWorker.OK).start();
    world.run(ofMinutes(121));

    queue.setPaused(false);
    world.run(ofMinutes(1));

    assertThat(worker.started.stream().map(run -> run.scheduledFor().orElseThrow()))
        .containsExactly(World.START.plus(ofHours(2)));
  }

  @Test
  void aRunThatDiedOnItsLastAttemptDoesNotCostTheTickThatIsMadeUp() {
    TestQueue queue = world.node().create("q", QueueOptions.none().withMaxAttempts(1));
    put(queue, Schedule.cron("@hourly"), Message.of("run"));
    queue.worker(job -> LONG).start().awaitStarted(1);
    queue.node().kill();
    world.run(ofMinutes(70));

    TestWorker worker = world.node().open("q").worker(job -> TestWorker.OK).start();
    world.run(ofMinutes(1));

    assertThat(worker.started).hasSize(1);
  }

  @Test
  void aScheduleOutlivesAPurgeAndEndsWithItsQueue() {
    TestQueue queue = world.node().create("q", KEEP);
    put(queue, EACH_MINUTE, Message.of("run").withTenant("acme"));
    world.run(ofMinutes(1));
    queue.nack(queue.receiveOne(), ofHours(1));
    queue.operate(AdminOperations::purge);
    world.run(ofMinutes(1));
    UUID id = queue.receiveOne().id();
    queue.cancel(id);
    queue.operate(admin -> admin.holdBack(ofHours(1)));

    world.node().delete("q");
    TestQueue again = world.node().create("q", KEEP);
    again.send("new");
    world.run(ofMinutes(2));

    assertThat(again.drain()).containsExactly("new");
    assertThat(again.<List<ScheduleStatus>>schedules(ScheduleOperations::list)).isEmpty();
    assertThat(again.job(id)).isEmpty();
  }

  @Test
  void aRunDoesNotOvertakeItsGroupInAFifoQueueWithADelay() {
    TestQueue queue =
        world.node().create("q", QueueOptions.none().withFifo(true).withDelay(ofMinutes(5)));
    put(queue, EACH_MINUTE, Message.of("run").withGroup("g"));
    queue.send(Message.of("first").withGroup("g"));
    TestWorker worker = queue.worker(job -> TestWorker.OK).start();

    world.run(ofSeconds(310));

    assertThat(labels(worker.started)).containsExactly("first", "run");
  }

  @Test
  void aWaitFollowsARedrivenDeadLetterToItsResultThroughACoordinator() {
    peer(true);
    TestQueue queue = peer(false).create("q", KEEP.withShards(3));
    UUID id = queue.send(Message.of("job")).id();
    for (int round = 0; round < 2; round++) {
      var failing = queue.queue().waits().await(id, ofHours(1));
      deadLetter(queue, 1);
      assertThat(failing.getNow(Optional.empty()).map(JobStatus::state)).contains(State.FAILED);
      queue.redrive(RedriveOptions.fromDeadLetterQueue());
    }

    var wait = queue.queue().waits().await(id, ofHours(1));
    queue.ack(queue.receiveOne(), new byte[100_000]);

    assertThat(world.await(wait).orElseThrow().result().orElseThrow()).hasSize(100_000);
    assertThat(queue.cancel(id).outcome()).isEqualTo(Outcome.FINISHED);
  }

  @Test
  void aThirdQueueAnswersForADeadLetterThatWasRedrivenToIt() {
    TestQueue queue = world.node().create("q", KEEP);
    TestQueue third = world.node().create("third", KEEP.withShards(2));
    UUID id = queue.send(Message.of("job")).id();
    deadLetter(queue, 1);

    world.node().open("q-dlq").redrive(RedriveOptions.to("third"));
    assertThat(state(third, id)).contains(State.QUEUED);
    third.ack(third.receiveOne(), "done".getBytes(UTF_8));

    assertThat(third.job(id).flatMap(JobStatus::resultText)).contains("done");
    assertThat(state(queue, id)).contains(State.FAILED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWaitForAJobThatIsPurgedEnds(boolean redriven) {
    TestQueue queue = world.node().create("q", KEEP);
    UUID id = queue.send(Message.of("job")).id();
    if (redriven) {
      deadLetter(queue, 1);
      queue.redrive(RedriveOptions.fromDeadLetterQueue());
    }
    var wait = world.node().open("q").queue().waits().await(id, ofHours(1));
    world.run(ofSeconds(5));

    queue.operate(AdminOperations::purge);
    world.run(ofSeconds(2));

    // A purge leaves no record, so the last that is known of a redriven job is its failure.
    assertThat(wait.getNow(null).map(JobStatus::state))
        .isEqualTo(redriven ? Optional.of(State.FAILED) : Optional.empty());
  }

  @Test
  void expiredMessagesSpendNoneOfARateAfterAPause() {
    TestQueue queue = world.node().create("q", KEEP.withRate(Rate.perMinute(2)));
    queue.setPaused(true);
    queue.send(50, i -> Message.of("brief").withTenant("t" + i).withExpireAfter(ofMinutes(1)));
    queue.send("a", "b", "c");
    TestWorker worker = queue.worker(job -> TestWorker.OK).start();
    world.run(ofMinutes(2));

    queue.setPaused(false);
    world.run(ofSeconds(30));
    assertThat(labels(worker.started)).containsExactly("a", "b");

    world.run(ofMinutes(1));
    assertThat(queue.stats().deadLetters()).isEqualTo(50);
  }

  @Test
  void retryingTheFirstMessageOfAFailedFifoBatchDeliversItInOrder() {
    TestQueue queue = world.node().create("q", QueueOptions.none().withFifo(true));
    queue.send(3, i -> Message.of("m" + i).withGroup("g"));
    List<ClaimedMessage> batch = queue.receive(2);
    queue.settle(batch, new Settle.Nack(ofHours(1)));

    assertThat(queue.retry(batch.get(0).id()).outcome()).isEqualTo(Outcome.READY);

    assertThat(queue.drain()).containsExactly("m0", "m1", "m2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSalvageThatIsGivenTheSettingsKeepsEveryFeatureWorking(boolean coordinatorRestarts) {
    QueueOptions settings = KEEP.withMaxInFlightPerTenant(1).withRate(Rate.perSecond(100));
    TestNode leader = peer(true);
    TestQueue queue = peer(false).create("q", settings);
    put(queue, EACH_MINUTE, Message.of("run"));
    queue.send("finished");
    queue.ack(queue.receiveOne(), new byte[100_000]);
    queue.send(3, i -> Message.of(huge("acme")).withTenant("acme"));
    UUID brief = queue.send(Message.of(huge("brief")).withExpireAfter(ofSeconds(30))).id();
    UUID urgent = queue.send(Message.of(huge("urgent")).withPriority(1)).id();
    queue.node().kill();

    salvage(peer(false), settings);
    if (coordinatorRestarts) {
      leader.kill();
      peer(true);
    }
    world.run(ofMinutes(2));

    TestQueue salvaged = peer(false).open("q");
    salvaged.ack(salvaged.receiveOne(), "done".getBytes(UTF_8));
    assertThat(salvaged.job(urgent).flatMap(JobStatus::resultText)).contains("done");
    assertThat(labels(salvaged.receive(10))).containsExactly("acme");
    assertThat(state(salvaged, brief)).contains(State.EXPIRED);
    put(salvaged, EACH_MINUTE, Message.of("run"));
    world.run(ofMinutes(1));
    assertThat(salvaged.drain()).containsExactlyInAnyOrder("acme", "acme", "acme", "run");
    assertThat(salvaged.operate(AdminOperations::check).damage()).isEmpty();
  }

  @Test
  void tenantsPrioritiesAndExpiriesCountAgainOnceASalvagedQueueHasItsSettingsBack() {
    TestQueue queue = world.node().create("q");
    queue.send(3, i -> Message.of(large("acme")).withTenant("acme"));
    queue.send(Message.of(large("brief")).withExpireAfter(ofSeconds(30)));
    queue.send(Message.of(large("urgent")).withPriority(1));
    queue.node().kill();

    TestQueue salvaged = salvage(world.node(), QueueOptions.none());
    salvaged.operate(AdminOperations::upgrade);
    salvaged.configure(QueueOptions.none().withMaxInFlightPerTenant(1));
    world.run(ofMinutes(1));

    assertThat(labels(salvaged.receive(10))).containsExactlyInAnyOrder("urgent", "acme");
  }

  @Test
  void aSalvageDoesNotDropAJobThatStartedInTime() {
    QueueOptions settings = QueueOptions.none().withDropExpired(true);
    TestQueue queue = world.node().create("q", settings);
    queue.send(Message.of(large("started")).withExpireAfter(ofMinutes(1)));
    queue.nack(queue.receiveOne(), ofMinutes(10));
    world.run(ofMinutes(5));
    queue.node().kill();

    TestQueue salvaged = salvage(world.node(), settings);

    assertThat(salvaged.drain().size() + salvaged.stats().deadLetters()).isOne();
  }

  @Test
  void aSalvagedJobThatFailsAgainBecomesADeadLetterAgain() {
    TestQueue queue = world.node().create("q");
    queue.send("job", large("neighbour")); // The neighbour keeps their segment in the bucket.
    deadLetter(queue, 1);
    queue.redrive(RedriveOptions.fromDeadLetterQueue());
    queue.node().kill();

    TestQueue salvaged = salvage(world.node(), QueueOptions.none());
    deadLetter(salvaged, 10);

    assertThat(labels(world.node().open("q-dlq").peek())).contains("job", "neighbour");
  }

  private TestNode peer(boolean listens) {
    return world.peer(OkuriOptions.defaults()).join(listens);
  }

  private TestQueue salvage(TestNode operator, QueueOptions settings) {
    world.store().delete(List.of("manifests/q/0.0"));
    world.await(operator.startSalvage("q", settings));
    return operator.open("q");
  }

  private void deadLetter(TestQueue queue, int most) {
    queue.settle(queue.receive(most), new Settle.DeadLetterNow("bad input"));
    world.run(ofSeconds(5));
  }

  /** Too large to ride inside a coordinator's manifest. */
  private static String huge(String label) {
    return label + " ".repeat(300_000);
  }

  private static void put(TestQueue queue, Schedule schedule, Message message) {
    queue.schedules(all -> all.put("report", schedule, message));
  }

  private static Optional<State> state(TestQueue queue, UUID id) {
    return queue.job(id).map(JobStatus::state);
  }
}
