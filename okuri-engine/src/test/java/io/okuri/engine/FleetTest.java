package io.okuri.engine;

import static io.okuri.engine.virtual.VirtualFleet.Result.percentile;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.QueueOptions;
import io.okuri.engine.virtual.VirtualFleet;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import io.okuri.local.MemoryStore;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What replicas that send and work cost, in virtual time. The benchmark has the larger fleets. */
class FleetTest {
  private static final OkuriOptions BUCKET = OkuriOptions.defaults();
  private static final OkuriOptions PEERS = BUCKET.withPeers(PeerOptions.listenOn("127.0.0.1:0"));

  @Test
  void aLoneReplicaClaimsAndAcksInTheCommitsThatAdd() {
    VirtualFleet.Result result = run(1, 1, 1, BUCKET);
    assertThat(result.puts() * 20).isLessThan(1.7 * result.sends().size());
    assertThat(percentile(result.toHandler(), 50)).isLessThan(ofMillis(250));
  }

  @ParameterizedTest
  @CsvSource({"10, 1, 300, 2000", "50, 0.2, 500, 2000", "50, 1, 900, 10000"})
  void aCrowdOnTheBucketCostsTimeAndNotMoney(int replicas, double rate, int dollars, int millis) {
    VirtualFleet.Result result = run(replicas, rate, 1, BUCKET);
    assertThat(result.dollarsAMonth()).isLessThan(dollars);
    assertThat(percentile(result.toHandler(), 99)).isLessThan(ofMillis(millis));
  }

  @ParameterizedTest
  @CsvSource({"10, 100", "50, 150"})
  void aCoordinatorMakesItCheapAndQuick(int replicas, int dollars) {
    VirtualFleet.Result result = run(replicas, 1, 1, PEERS);
    assertThat(result.dollarsAMonth()).isLessThan(dollars);
    assertThat(percentile(result.toHandler(), 50)).isLessThan(ofMillis(200));
    assertThat(percentile(result.toHandler(), 99)).isLessThan(ofMillis(500));
  }

  @Test
  void aSmallCrowdKeepsUpWithItsFifoGroups() {
    VirtualFleet.Result result =
        VirtualFleet.run(
            new VirtualFleet.Plan(
                14,
                1,
                1,
                BUCKET,
                QueueOptions.none().withFifo(true),
                Duration.ZERO,
                ofSeconds(20),
                ofSeconds(20),
                1),
            new MemoryStore());
    assertThat(percentile(result.toHandler(), 50)).isLessThan(ofSeconds(2));
  }

  @Test
  void aCrowdThatHasFallenBackReturnsToACoordinator() {
    World world = new World();
    List<TestQueue> crowd =
        Stream.generate(() -> world.peer(BUCKET).join(false).create("q")).limit(100).toList();
    crowd.forEach(queue -> queue.wire().varyLatency());
    world.sendSteadily(crowd, 100, ofSeconds(20));
    world.peer(BUCKET).join(true);
    world.sendSteadily(crowd, 100, ofSeconds(40));

    crowd.forEach(queue -> queue.wire().resetCounts());
    assertThat(world.sendSteadily(crowd, 100, ofSeconds(3)))
        .allMatch(took -> took.toMillis() < 500);
    assertThat(crowd).allMatch(queue -> queue.wire().count(Wire.COMMIT) == 0);
    assertThat(crowd)
        .as("none gave it up on the way")
        .allMatch(queue -> queue.node().peerFaults.size() == 1);
  }

  @Test
  void idleQueuesArePolledOnceForAll() {
    assertThat(run(10, 0, 20, PEERS).dollarsAMonth()).isLessThan(25);
  }

  @Test
  void theIdlePollCanBeSlowedAndARetryIsStillPunctual() {
    World world = new World();
    TestQueue queue = world.node(BUCKET.withIdlePoll(ofSeconds(20))).create("q");
    TestWorker worker = queue.worker(message -> TestWorker.OK).start();
    world.run(ofMinutes(5));
    queue.wire().resetCounts();
    world.run(ofMinutes(10));
    assertThat(queue.wire().count(Wire.POLL)).isBetween(29L, 31L);

    queue.send(Message.of("later").withDelay(ofSeconds(7)));
    world.run(ofMillis(7200));
    assertThat(worker.started).hasSize(1);
  }

  private static VirtualFleet.Result run(
      int replicas, double rate, int queues, OkuriOptions options) {
    VirtualFleet.Result result =
        VirtualFleet.run(
            new VirtualFleet.Plan(
                replicas,
                rate,
                queues,
                options,
                QueueOptions.none(),
                Duration.ZERO,
                ofSeconds(20),
                ofSeconds(20),
                1),
            new MemoryStore());
    assertThat(List.of(result.failed(), result.unhandled(), result.repeats())).containsOnly(0L);
    return result;
  }
}
