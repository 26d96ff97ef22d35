package io.okuri.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.DamagedObjectException;
import io.okuri.JobChange;
import io.okuri.JobStatus;
import io.okuri.JobStatus.State;
import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueuedMessage;
import io.okuri.RedriveOptions;
import io.okuri.SettingsConflictException;
import io.okuri.Settlement;
import io.okuri.engine.hold.ClaimedPosition;
import io.okuri.engine.hold.Progress;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.jobstate.JobRecords;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.jobstate.JobSections;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a queue with {@code keep} remembers of its jobs, and for how long. */
class JobRecordsTest {
  private static final QueueOptions KEEP =
      QueueOptions.none().withKeep(ofHours(1)).withMaxAttempts(2);

  private World world = new World();

  @Test
  void aJobIsSeenAtEachStageFromAnotherNode() {
    TestQueue queue = world.node().create("q", KEEP);
    TestQueue asker = world.node().open("q");
    UUID id = queue.send(Message.of("job").withDelay(ofSeconds(5))).id();
    assertThat(asker.job(id).orElseThrow())
        .returns(State.QUEUED, JobStatus::state)
        .returns(true, job -> job.dueAt().isPresent());

    world.run(ofSeconds(5));
    ClaimedMessage first = queue.receiveOne();
    assertThat(asker.job(id).orElseThrow())
        .returns(State.RUNNING, JobStatus::state)
        .returns(1, JobStatus::attempts);

    queue.settle(first, new Settle.Nack(ofSeconds(5), "no route"));
    assertThat(asker.job(id).orElseThrow())
        .returns(State.RETRYING, JobStatus::state)
        .returns(Optional.of("no route"), JobStatus::error);

    world.run(ofSeconds(5));
    queue.ack(queue.receiveOne(), "done".getBytes(UTF_8));
    JobStatus done = asker.job(id).orElseThrow();
    assertThat(done)
        .returns(State.SUCCEEDED, JobStatus::state)
        .returns(2, JobStatus::attempts)
        .returns(Optional.of("done"), JobStatus::resultText);
    assertThat(
            List.of(
                done.sentAt().orElseThrow(),
                done.startedAt().orElseThrow(),
                done.finishedAt().orElseThrow()))
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(asker.job(UUID.randomUUID())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void aRecordFollowsItsJobThroughADeadLetterAndARedrive(int shards) {
    TestQueue queue = world.node().create("q", KEEP.withShards(shards));
    List<UUID> ids =
        IntStream.range(0, 8).mapToObj(i -> queue.send(Message.of("m" + i)).id()).toList();
    queue.settle(queue.receive(8), new Settle.DeadLetterNow("bad input"));
    for (int look = 0; look < 2; look++) {
      assertThat(queue.job(ids.get(0)).orElseThrow())
          .returns(State.FAILED, JobStatus::state)
          .returns(Optional.of("bad input"), JobStatus::error);
      world.run(ofSeconds(5));
    }

    queue.redrive(RedriveOptions.fromDeadLetterQueue());
    assertThat(ids).allMatch(id -> queue.job(id).orElseThrow().state() == State.QUEUED);
    queue.drain();
    assertThat(ids).allMatch(id -> queue.job(id).orElseThrow().state() == State.SUCCEEDED);
  }

  @Test
  void aJobThatWasMovedIsFollowedToItsNewQueue() {
    TestQueue queue = world.node().create("q", KEEP);
    TestQueue other = world.node().create("other", KEEP);
    UUID id = queue.send(Message.of("job")).id();
    queue.redrive(RedriveOptions.to("other"));

    assertThat(queue.cancel(id))
        .returns(JobChange.Outcome.MOVED, JobChange::outcome)
        .returns(Optional.of(new QueueName("other")), JobChange::target);
    other.ack(other.receiveOne(), new byte[] {1});
    assertThat(queue.job(id).orElseThrow())
        .returns(State.SUCCEEDED, JobStatus::state)
        .returns(new QueueName("other"), JobStatus::queue);
  }

  @Test
  void withoutKeepOnlyUnsettledJobsAreFoundAndNothingIsStored() {
    TestQueue queue = world.node().create("q");
    UUID id = queue.send(Message.of("job")).id();
    assertThat(queue.job(id)).isPresent();

    queue.ack(queue.receiveOne(), new byte[1 << 20]);

    assertThat(queue.job(id)).isEmpty();
    assertThat(world.keys("data/")).isEmpty();
    assertThat(world.manifest("q", 0).state().jobs()).isEqualTo(JobSections.NONE);
  }

  @Test
  void aJobFromBeforeKeepIsRecordedWithItsResultByANodeThatHasNotHeard() {
    TestQueue queue = world.node().create("q", QueueOptions.none().withFormat(1));
    UUID id = queue.send(Message.of(TestQueue.large("old"))).id();
    ClaimedMessage job = queue.receiveOne();
    TestQueue operator = world.node().open("q");
    operator.operate(AdminOperations::upgrade);
    operator.configure(KEEP);

    assertThat(queue.ack(job, new byte[100_000])).isEqualTo(Settlement.APPLIED);

    assertThat(operator.job(id).orElseThrow().result().orElseThrow()).hasSize(100_000);
  }

  @Test
  void aResultWhoseUploadIsSweptBeforeItsAckIsUploadedAgain() {
    TestQueue queue = world.node().create("q", KEEP);
    UUID id = queue.send(Message.of("job")).id();
    ClaimedMessage job = queue.receiveOne();
    Wire.Trap commit = queue.wire().once(Wire.COMMIT, RequestFault.REQUEST_HELD);
    var acked =
        queue.startSettle(
            List.of(job),
            new Settle.Ack(
                Map.of(
                    ClaimedPosition.of(job.decodedReceipt()),
                    new JobResult.Inline(Bytes.wrap(new byte[50_000]))),
                false));
    commit.awaitSprung();
    assertThat(world.node().open("q").gc()).isEqualTo(1);
    commit.release();

    assertThat(world.await(acked)).containsExactly(Settlement.APPLIED);
    assertThat(world.node().open("q").job(id).orElseThrow().result().orElseThrow()).hasSize(50_000);
  }

  @Test
  void manyLargeResultsShareUploads() {
    TestQueue queue = world.node().create("q", KEEP);
    queue.send(1000, i -> Message.of("m" + i));
    queue.wire().resetCounts();

    TestWorker worker =
        queue
            .worker(job -> TestWorker.OK)
            .concurrency(16)
            .results(job -> job.text().repeat(2000).getBytes(UTF_8))
            .start();
    worker.awaitStarted(1000);
    worker.stop();

    assertThat(queue.wire().count(Wire.is(StorePort.Verb.PUT, "data/q/0-results/")))
        .isBetween(1L, 20L);
    assertThat(worker.started)
        .allMatch(
            job ->
                queue
                    .job(job.id())
                    .orElseThrow()
                    .resultText()
                    .equals(Optional.of(job.text().repeat(2000))));
  }

  @Test
  void recordsSpillAndMergeAndANewNodeFindsEachInAFewRequests() {
    TestQueue queue = world.node().create("q", KEEP);
    TestWorker worker =
        queue.worker(job -> TestWorker.OK).concurrency(16).results(job -> new byte[100]).start();
    for (int second = 0; second < 60; second++) {
      queue.send(1000, i -> Message.of("job"));
      world.run(ofSeconds(1));
    }
    worker.awaitStarted(60_000);
    worker.stop();

    JobRecords records = world.manifest("q", 0).state().jobs().records();
    assertThat(records.runs()).hasSizeBetween(1, 16);
    assertThat(
            records.recent().size() + records.runs().stream().mapToInt(JobRecordRun::count).sum())
        .isEqualTo(60_000);
    for (int i = 0; i < 60_000; i += 1499) {
      TestQueue asker = world.node().open("q");
      assertThat(asker.job(worker.started.get(i).id()).orElseThrow().result()).isPresent();
      assertThat(asker.wire().count(Wire.ANY)).isLessThanOrEqualTo(6);
    }
  }

  @Test
  void anIdleWorkerDeletesOldRecordsAndResults() {
    world = new World(World.TINY);
    TestQueue queue = world.node().create("q", KEEP);
    TestWorker worker = queue.worker(job -> TestWorker.OK).results(job -> new byte[200]).start();
    queue.send(100, i -> Message.of("job"));
    worker.awaitStarted(100);
    UUID id = worker.started.get(0).id();

    world.run(ofMinutes(59));
    assertThat(queue.job(id).orElseThrow().result()).isPresent();
    assertThat(world.keys("data/"))
        .anyMatch(key -> key.endsWith(".records"))
        .anyMatch(key -> key.endsWith(".results"));
    world.run(ofSeconds(61));
    assertThat(queue.job(id)).isEmpty();
    world.run(ofMinutes(1));
    assertThat(world.keys("data/")).noneMatch(key -> key.endsWith(".records"));
    world.run(ofMinutes(20));
    assertThat(world.keys("data/")).isEmpty();
    assertThat(world.manifest("q", 0).state().jobs()).isEqualTo(JobSections.NONE);
  }

  @Test
  void deletingTheQueueLeavesNoResult() {
    TestQueue queue = world.node().create("q", KEEP);
    queue.send("job");
    queue.ack(queue.receiveOne(), new byte[50_000]);
    assertThat(world.keys("data/")).hasSize(1);

    queue.delete();

    assertThat(world.keys("data/")).isEmpty();
  }

  @Test
  void aDamagedRunIsNamedAndCanBeSetAside() {
    world = new World(World.TINY);
    TestQueue queue = world.node().create("q", KEEP);
    UUID id = queue.send(Message.of("first")).id();
    queue.send(20, i -> Message.of("job"));
    queue.drain();
    world.run(ofSeconds(5));
    world.keys("data/").forEach(key -> world.overwrite(key, new byte[10]));
    TestQueue fresh = world.node().open("q");

    assertThatThrownBy(() -> fresh.job(id))
        .isInstanceOf(DamagedObjectException.class)
        .hasMessageContaining(".records");
    assertThat(fresh.operate(AdminOperations::check).damage()).isNotEmpty();
    fresh.operate(AdminOperations::repair);
    assertThat(fresh.job(id)).isEmpty();
  }

  @Test
  void progressRidesInTheLeaseAtMostOnceASecond() {
    TestQueue queue = world.node().create("q", KEEP);
    UUID id = queue.send(Message.of("job")).id();
    queue
        .worker(job -> TestWorker.Act.succeedAfter(ofSeconds(100)))
        .progress(time -> new Progress((int) time.toSeconds(), "" + time))
        .start()
        .awaitStarted(1);
    queue.wire().resetCounts();

    world.run(ofSeconds(40));

    assertThat(world.node().open("q").job(id).orElseThrow().progress().orElseThrow())
        .isBetween(38, 40);
    assertThat(queue.wire().count(Wire.UPLOAD)).isBetween(20L, 40L);
    assertThat(queue.wire().count(Wire.COMMIT)).isZero();
  }

  @Test
  void lookupsThatComeTogetherReadTheirMessagesOnce() {
    TestQueue queue = world.node().create("q", KEEP);
    queue.send(2000, i -> Message.of(new byte[40_000]));
    TestQueue asker = world.node().open("q");
    List<UUID> ids = queue.peek().stream().map(QueuedMessage::id).toList();

    var found = ids.stream().map(id -> asker.queue().waits().await(id, Duration.ZERO)).toList();

    assertThat(found).allMatch(job -> world.await(job).orElseThrow().state() == State.QUEUED);
    assertThat(asker.wire().count(Wire.DOWNLOAD)).isLessThan(ids.size() / 10);
  }

  @Test
  void acksThatWaitForRoomRideWithTheCommitThatMakesIt() {
    TestQueue queue = world.node().create("q", KEEP);
    queue.send(20_000, i -> Message.of("job"));
    Duration began = world.elapsed();

    queue.worker(job -> TestWorker.OK).batch(1000).results(job -> new byte[100]).start();
    world.runUntil(() -> world.manifest("q", 0).state().unsettledByLane().get(0L).isEmpty());

    // With a commit of their own after each spill, they take nine.
    assertThat(world.elapsed().minus(began)).isLessThan(ofSeconds(6));
  }

  @Test
  void aSweepDeletesTheResultOfAStaleAck() {
    TestQueue queue = world.node().create("q", KEEP);
    queue.send("job");
    ClaimedMessage job = queue.receiveOne();
    queue.ack(job);

    assertThat(queue.ack(job, new byte[50_000])).isEqualTo(Settlement.STALE);
    assertThat(world.keys("data/q/0-results/")).hasSize(1);
    world.run(ofMinutes(30));
    assertThat(world.keys("data/q/0-results/")).isEmpty();
  }

  @Test
  void aThousandWaitsShareOnePoll() {
    TestQueue queue = world.node().create("q", KEEP);
    queue.send(1000, i -> Message.of("job"));
    TestQueue asker = world.node().open("q");
    var waits =
        queue.peek().stream()
            .map(job -> asker.queue().waits().await(job.id(), ofHours(1)))
            .toList();
    world.run(ofSeconds(10));
    asker.wire().resetCounts();
    world.run(ofSeconds(60));
    assertThat(asker.wire().count(Wire.ANY)).isBetween(50L, 65L);

    queue.drain();
    world.run(ofSeconds(2));

    assertThat(waits)
        .allMatch(wait -> wait.getNow(Optional.empty()).orElseThrow().state() == State.SUCCEEDED);
    asker.wire().resetCounts();
    world.run(ofSeconds(60));
    assertThat(asker.wire().count(Wire.ANY)).isZero();
  }

  @Test
  void aWaitEndsWithItsTimeItsNodeOrTheExpiryOfItsJob() {
    TestQueue queue = world.node().create("q", KEEP);
    UUID id = queue.send(Message.of("job")).id();
    UUID brief = queue.send(Message.of("brief").withExpireAfter(ofSeconds(30))).id();

    assertThat(world.await(queue.queue().waits().await(id, ofSeconds(3))).orElseThrow().state())
        .isEqualTo(State.QUEUED);
    assertThat(world.await(queue.queue().waits().await(brief, ofHours(1))).orElseThrow().state())
        .isEqualTo(State.EXPIRED);
    assertThat(world.elapsed()).isLessThan(ofSeconds(35));
    var open = queue.queue().waits().await(id, ofHours(1));
    world.run(ofSeconds(1));
    queue.node().close();
    assertThat(open.getNow(Optional.empty())).isPresent();
  }

  @Test
  void askingForFormat1IsAConflictWithAQueueThatKeepsRecords() {
    world.node().create("q", KEEP);

    assertThatThrownBy(() -> world.node().create("q", QueueOptions.none().withFormat(1)))
        .isInstanceOf(SettingsConflictException.class)
        .hasMessageContaining("format 2, not 1");
  }
}
