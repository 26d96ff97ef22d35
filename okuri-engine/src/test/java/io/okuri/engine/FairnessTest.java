package io.okuri.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.okuri.Damage;
import io.okuri.Message;
import io.okuri.QueueOptions;
import io.okuri.QueueStats;
import io.okuri.QueuedMessage;
import io.okuri.RedriveOptions;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.worker.WorkerSettings;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who goes next in a standard queue: priorities, tenants, and one worker's queues. */
class FairnessTest {
  private final World world = new World();
  private final TestQueue queue = world.node().create("q");

  @Test
  void eachPriorityGetsEightClaimsForOneOfTheNext() {
    queue.send(3000, i -> Message.of("m").withPriority(1 + 2 * (i % 3)));

    Map<Integer, Long> counts = new TreeMap<>();
    for (int i = 0; i < 81; i++) {
      queue.receive(1 + i % 19).forEach(message -> counts.merge(message.priority(), 1L, Long::sum));
    }

    assertThat(counts.get(1) / (double) (counts.get(3) + counts.get(5)))
        .isCloseTo(8, Offset.offset(0.2));
    assertThat(counts.get(3) / (double) counts.get(5)).isCloseTo(8, Offset.offset(1.0));
    assertThat(queue.stats().readyByPriority()).containsEntry(5, 1000 - counts.get(5));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 50})
  void aNewTenantAndABetterPriorityPassAFlood(int flooders) {
    queue.send(30_000, i -> Message.of("flood").withTenant("t" + i % flooders));
    queue.settle(queue.receive(100), new Settle.Ack());

    queue.send(Message.of("quiet").withTenant("new"));
    assertThat(queue.receiveOne().text()).isEqualTo("quiet");
    queue.send(Message.of("urgent").withTenant("t0").withPriority(1));
    assertThat(queue.receiveOne().text()).isEqualTo("urgent");
  }

  @Test
  void aQuietTenantPassesMoreFloodsThanThereAreLanes() {
    queue.send(50_000, i -> Message.of("flood").withTenant("t" + i % 500));

    queue.send(Message.of("quiet").withTenant("new"));

    assertThat(queue.receiveOne().text()).isEqualTo("quiet");
  }

  @Test
  void aLoneTenantGetsEveryClaimInTheOrderSent() {
    queue.send(500, i -> Message.of("m" + i).withTenant("only"));

    assertThat(TestQueue.labels(queue.receive(500))).isEqualTo(TestQueue.numbered(500));
  }

  @Test
  void theTenantWithLeastInFlightGoesNext() {
    queue.send(100, i -> Message.of("m").withTenant("slow"));
    queue.receive(10);
    queue.send(100, i -> Message.of("m").withTenant("fast"));

    assertThat(queue.receive(10)).allMatch(message -> message.tenant().equals(Optional.of("fast")));
  }

  @Test
  void aFloodThatComesDueAtOnceSoonDelaysNoOtherTenant() {
    queue.send(
        20_000,
        i ->
            Message.of("flood")
                .withTenant("big")
                .withDelay(Duration.ofSeconds(i % 5000 == 0 ? 86_400 : 10)));
    queue.send(Message.of("quiet").withTenant("small").withDelay(Duration.ofSeconds(11)));

    TestWorker worker =
        queue.worker(job -> TestWorker.Act.succeedAfter(Duration.ofMillis(100))).start();
    world.run(Duration.ofSeconds(25));

    assertThat(TestQueue.labels(worker.started)).contains("quiet");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneLongJobHoldsUpNoOtherInASharedLane(boolean fifo) {
    TestQueue shared = world.node().create("shared", QueueOptions.none().withFifo(fifo));
    Function<String, Message> single =
        name ->
            fifo
                ? Message.of(name).withGroup(name)
                : Message.of(name).withTenant(name).withDelay(Duration.ofSeconds(1));
    shared.send(single.apply("long"));
    TestWorker worker =
        shared
            .worker(
                job ->
                    TestWorker.Act.succeedAfter(
                        Duration.ofSeconds(job.text().equals("long") ? 600 : 1)))
            .concurrency(4)
            .start();
    worker.awaitStarted(1);
    shared.send(
        6000,
        i ->
            fifo
                ? Message.of("m").withGroup("g" + i % 6)
                : Message.of("m").withTenant("g" + i % 6));

    shared.send(single.apply("quiet"));
    world.run(Duration.ofSeconds(6));

    assertThat(TestQueue.labels(worker.started)).contains("quiet");
  }

  @Test
  void aQueueThatTricklesKeepsNoSlotIdle() {
    TestQueue trickle = queue.node().create("trickle");
    queue.send(500, i -> Message.of("m"));
    TestWorker worker =
        queue
            .worker(job -> TestWorker.Act.succeedAfter(Duration.ofMillis(300)))
            .alsoOn(trickle, 3)
            .start();

    for (int i = 0; i < 20; i++) {
      trickle.send("m");
      world.run(Duration.ofMillis(1500));
    }

    assertThat(worker.started).hasSizeGreaterThan(85);
  }

  @Test
  void manyTenantsTakeNoMoreManifestThanAFew() {
    TestQueue many = world.node().create("many");
    for (int round = 0; round < 20; round++) {
      int first = round * 2000;
      queue.send(2000, i -> Message.of("m").withTenant("t" + i % 1000));
      many.send(2000, i -> Message.of("m").withTenant("t" + (first + i)));
    }

    assertThat(world.bytes("manifests/many/0.0").length)
        .isLessThanOrEqualTo(world.bytes("manifests/q/0.0").length)
        .isLessThan(256 << 10);
    assertThat(many.drain()).hasSize(40_000);
    assertThat(queue.drain()).hasSize(40_000);
    queue.gc();
    assertThat(world.keys("data/q/")).isEmpty();
  }

  @Test
  void aMessageKeepsItsTenantAndPriorityThroughADelayARetryADeadLetterAndARedrive() {
    queue.configure(QueueOptions.none().withMaxAttempts(2));
    queue.send(
        Message.of("m")
            .withTenant("acme")
            .withPriority(2)
            .withAttribute("k", "v")
            .withDelay(Duration.ofSeconds(1)));
    List<QueuedMessage> seen = new ArrayList<>();
    for (int attempt = 0; attempt < 2; attempt++) {
      world.run(Duration.ofSeconds(2));
      ClaimedMessage message = queue.receiveOne();
      seen.add(message);
      queue.nack(message, Duration.ofSeconds(1));
    }
    world.run(Duration.ofSeconds(5));
    seen.addAll(world.node().open("q-dlq").peek());
    queue.redrive(RedriveOptions.fromDeadLetterQueue());
    assertThat(queue.stats().readyByPriority()).isEqualTo(Map.of(2, 1L));
    seen.add(queue.receiveOne());

    assertThat(seen)
        .hasSize(4)
        .extracting(QueuedMessage::tenant, QueuedMessage::priority, QueuedMessage::attributes)
        .containsOnly(tuple(Optional.of("acme"), 2, Map.of("k", "v")));
  }

  @Test
  void statsAndStatusNameATenantThatFloods() {
    queue.send(3000, i -> Message.of("m").withTenant(i % 100 == 0 ? "small" : "big"));
    queue.receive(2);

    assertThat(queue.stats().largestTenants())
        .extracting(QueueStats.Tenant::name, QueueStats.Tenant::ready, QueueStats.Tenant::inFlight)
        .containsExactly(tuple("big", 2969L, 1L), tuple("small", 29L, 1L));
    assertThat(queue.status().get("flood")).contains("big", "2969");
  }

  @Test
  void aSegmentThatTenantsShareIsKeptUntilTheLastIsDoneAndIsRepairedOnce() {
    queue.send(4, i -> Message.of(TestQueue.large("m" + i)).withTenant("t" + i % 2));
    String segment = world.keys("data/q/").get(0);
    queue.settle(queue.receive(3), new Settle.Ack());
    world.run(Duration.ofSeconds(5));
    assertThat(world.keys("data/q/")).containsExactly(segment);
    assertThat(queue.drain()).hasSize(1);
    world.run(Duration.ofSeconds(5));
    assertThat(world.keys("data/q/")).isEmpty();

    queue.send(4, i -> Message.of(TestQueue.large("m" + i)).withTenant("t" + i % 2));
    world.store().delete(world.keys("data/q/"));
    TestQueue other = world.node().open("q");
    other.send(Message.of("sound").withTenant("t0"));

    assertThat(other.operate(AdminOperations::repair))
        .extracting(Damage::messages)
        .containsExactly(4L);
    assertThat(other.drain()).containsExactly("sound");
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 200, 5000})
  void aWorkersQueuesShareItsSlotsByWeight(int handlerMillis) {
    TestQueue heavy = queue.node().create("heavy");
    queue.send(3000, i -> Message.of("light"));
    heavy.send(3000, i -> Message.of("heavy"));

    TestWorker worker =
        queue
            .worker(job -> TestWorker.Act.succeedAfter(Duration.ofMillis(handlerMillis)))
            .alsoOn(heavy, 3)
            .concurrency(4)
            .start();
    worker.awaitStarted(1000);

    assertThat(Collections.frequency(TestQueue.labels(worker.started), "heavy"))
        .isBetween(700, 800);
    assertThat(worker.mostAtOnce).isEqualTo(4);
  }

  @Test
  void aQueueWithNothingLeavesItsShareToTheOthersAndAllAreEmptied() {
    TestQueue empty = queue.node().create("empty");
    queue.send(40, i -> Message.of("m"));

    TestWorker worker =
        queue
            .worker(job -> TestWorker.Act.succeedAfter(Duration.ofSeconds(1)))
            .alsoOn(empty, 100)
            .concurrency(4)
            .runUntil(WorkerSettings.Until.EMPTY);

    assertThat(worker.started).hasSize(40);
    assertThat(world.elapsed()).isLessThan(Duration.ofSeconds(16));
  }
}
