package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.labels;
import static io.okuri.engine.world.TestQueue.numbered;
import static io.okuri.engine.world.TestWorker.OK;
import static io.okuri.engine.world.Wire.COMMIT;
import static io.okuri.engine.world.Wire.POLL;
import static io.okuri.engine.world.Wire.UPLOAD;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.PermanentFailureException;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.worker.WorkerSettings.Until;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.TestWorker.Act;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Workers' leases, in virtual time. The visibility timeout is 30 seconds. */
class LeaseTest {
  private static final Predicate<StorePort.Request<?>> RENEWAL =
      UPLOAD.and(request -> request.key().endsWith(".lease"));

  private final World world = new World();
  private final TestQueue queue = world.node().create("q");

  @Test
  void aJobOfTenVisibilityTimeoutsRunsOnceThoughEveryHandlerIsBusy() {
    queue.send("a", "b");
    TestWorker busy = worker(m -> Act.succeedAfter(ofMinutes(5))).concurrency(2).start();
    busy.awaitStarted(2);
    long sequence = world.manifest("q", 0).sequence();
    TestWorker rival = worker(m -> OK).start();

    world.run(ofSeconds(290));
    assertThat(world.manifest("q", 0).sequence()).as("renewals are no commits").isEqualTo(sequence);
    assertThat(queue.stats().inFlight()).isEqualTo(2);
    world.run(ofSeconds(20));

    assertThat(rival.started).isEmpty();
    assertThat(busy.cancelled).isEmpty();
    assertThat(queue.stats().isEmpty()).isTrue();
    assertThat(world.keys("data/")).isEmpty();
  }

  @Test
  void afterAKillAnotherStartsTheJobWithinTwoTimeouts() {
    queue.send("long");
    TestWorker victim = worker(m -> Act.succeedAfter(ofHours(1))).start();
    victim.awaitStarted(1);
    TestWorker heir = worker(m -> OK).start();
    world.run(ofSeconds(100));

    victim.queue.node().kill();
    world.run(ofSeconds(60));

    assertThat(heir.started).singleElement().matches(m -> m.attempt() == 2);
  }

  @Test
  void aLeaseOutlivesSweepsForAsLongAsAClaimNamesIt() {
    queue.send("long");
    worker(m -> Act.succeedAfter(ofHours(1))).start().awaitStarted(1);
    world.run(ofSeconds(40));

    assertThat(queue.gc()).isZero();

    assertThat(queue.receive(1)).isEmpty();
  }

  @Test
  void aClaimThatItsWorkerNeverLearnsOfExpiresThoughTheLeaseIsRenewed() {
    queue.send("known");
    TestWorker worker = worker(m -> Act.succeedAfter(ofHours(1))).concurrency(2).start();
    worker.awaitStarted(1);
    Wire wire = worker.queue.wire();
    Wire.Trap claim = wire.once(COMMIT, RequestFault.REPLY_LOST);
    queue.send("unknown");
    claim.awaitSprung();
    wire.always(POLL, RequestFault.REQUEST_LOST);

    world.run(ofSeconds(90));

    assertThat(labels(worker.started)).containsExactly("known");
    assertThat(labels(queue.receive(10))).containsExactly("unknown");
  }

  @Test
  void aThrottledOrUnansweredRenewalIsTriedAgain() {
    queue.send("long");
    TestWorker worker = worker(m -> Act.succeedAfter(ofMinutes(3))).start();
    worker.queue.wire().times(3, RENEWAL, RequestFault.THROTTLED);
    worker.queue.wire().times(2, RENEWAL, RequestFault.REPLY_LOST);
    worker.awaitStarted(1);
    TestWorker rival = worker(m -> OK).start();

    world.run(ofMinutes(4));

    assertThat(rival.started).isEmpty();
    assertThat(queue.stats().isEmpty()).isTrue();
  }

  @Test
  void aHandlerIsToldWhenItsLeaseIsLostAndItsPermanentFailureMakesNoDeadLetter() {
    queue.send("job");
    Act stalls = new Act(ofMinutes(5), Optional.of(new PermanentFailureException("too late")));
    TestWorker worker = worker(m -> stalls).start();
    worker.awaitStarted(1);
    worker.queue.wire().always(RENEWAL, RequestFault.REQUEST_LOST);
    world.run(ofSeconds(31));

    assertThat(queue.drain()).containsExactly("job");
    world.run(ofSeconds(5));
    assertThat(labels(worker.cancelled)).containsExactly("job");

    world.run(ofMinutes(10));
    assertThat(queue.node().queues()).containsExactly("q");
  }

  @Test
  void aLeaseStampedYearsAheadKeepsNothingFromAShortLivedProcess() {
    queue.send("job");
    TestNode wrong = world.node().withClockOffBy(ofDays(3000));
    wrong.open("q").worker(m -> Act.succeedAfter(ofHours(1))).start().awaitStarted(1);
    world.run(ofSeconds(20));
    wrong.kill();

    assertThat(world.keys("data/")).singleElement().matches(key -> key.endsWith(".lease"));
    assertThat(world.node().open("q").drain()).containsExactly("job");
  }

  @Test
  void shortJobsAreAckedAndCostNoLease() {
    queue.send(numbered(500));

    TestWorker worker = worker(m -> OK).concurrency(4).runUntil(Until.EMPTY);

    assertThat(labels(worker.started)).containsExactlyInAnyOrderElementsOf(numbered(500));
    assertThat(worker.mostAtOnce).isEqualTo(4);
    assertThat(worker.queue.wire().count(RENEWAL)).isZero();
    assertThat(queue.stats().isEmpty()).isTrue();
  }

  private TestWorker worker(Function<ClaimedMessage, Act> script) {
    return world.node().open("q").worker(script);
  }
}
