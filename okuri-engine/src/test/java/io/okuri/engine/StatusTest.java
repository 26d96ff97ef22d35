package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.TestQueue.numbered;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Finding;
import io.okuri.Message;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.QueueStats;
import io.okuri.ReceiveOptions;
import io.okuri.RetryLaterException;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.ForwardingStore;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.TestWorker.Act;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import io.okuri.spi.StoreDescription;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each stall is staged, and then looked at by a node that has seen none of it. */
class StatusTest {
  private final World world = new World(World.TINY);
  private final TestQueue queue =
      world.node(OkuriOptions.defaults().withName("billing-7")).create("q");

  @Test
  void aHealthyQueueHasNoWarningAndAskingWritesNothing() {
    queue.send("a", "b");
    queue.receiveOne();
    TestQueue onCall = world.node().open("q");

    assertThat(onCall.operate(AdminOperations::status))
        .allMatch(f -> f.severity() == Finding.Severity.OK);
    assertThat(onCall.status().get("holder")).contains("'billing-7' holds 1 message");
    assertThat(onCall.wire().count(Wire.is(StorePort.Verb.PUT, ""))).isZero();
  }

  @Test
  void paused() {
    queue.setPaused(true);

    assertThat(status("q")).containsOnlyKeys("messages", "paused");
  }

  @Test
  void noConsumer() {
    queue.send("job");
    world.run(ofMinutes(5));

    assertThat(status("q")).containsOnlyKeys("messages", "receivers");
  }

  @Test
  void aHungHolder() {
    UUID id = queue.send(Message.of("job")).id();
    queue.worker(m -> Act.succeedAfter(ofHours(1))).start();
    world.run(ofSeconds(630));

    assertThat(status("q").get("slow holder"))
        .contains("billing-7", "10m", id.toString(), "renewing");

    queue.node().kill();
    world.run(ofMinutes(1));
    assertThat(status("q")).containsOnlyKeys("messages", "expired claim");
  }

  @Test
  void aBlockedGroup() {
    TestQueue fifo = queue.node().create("fifo", QueueOptions.none().withFifo(true));
    UUID id = fifo.send(Message.of("secret").withGroup("acme\n")).id();
    fifo.nack(fifo.receiveOne(), ofHours(3));

    assertThat(status("fifo").get("blocked group"))
        .isEqualTo(
            "group 'acme?' waits for message " + id + ", which is retried in 2h, after attempt 1");
  }

  @Test
  void theCap() {
    queue.send(numbered(400));
    while (!queue.receive(ReceiveOptions.upTo(1).withVisibility(ofHours(1))).isEmpty()) {
      assertThat(queue.stats().ready()).isPositive();
    }

    assertThat(status("q").get("cap")).contains("341 separate claims");
  }

  @Test
  void aDamagedSegment() {
    queue.send(large("job"));
    String key = world.keys("data/").get(0);
    world.overwrite(key, new byte[7]);

    assertThat(status("q").get("damage")).startsWith(key + " holds up 1 message");
  }

  @Test
  void contention() {
    World crowded = new World();
    List<TestQueue> nodes = Stream.generate(() -> crowded.node().create("q")).limit(10).toList();
    crowded.sendSteadily(nodes, 500, ofSeconds(5));

    assertThat(crowded.node().open("q").status().get("contention")).contains("10 nodes");
  }

  @Test
  void aStarvedGroup() {
    World large = new World();
    // In format 2 the floods would get lanes of their own.
    TestQueue fifo = large.node().create("fifo", QueueOptions.none().withFifo(true).withFormat(1));
    fifo.send(150_000, i -> Message.of("x").withGroup("flood" + i % 9));
    assertThat(fifo.status()).doesNotContainKey("starved group");
    fifo.send(Message.of("x").withGroup("quiet"));

    TestWorker worker =
        fifo.worker(m -> TestWorker.Act.succeedAfter(ofHours(1))).concurrency(16).start();
    large.run(ofSeconds(5));

    assertThat(worker.started).hasSize(9);

    assertThat(large.node().open("fifo").status().get("starved group")).startsWith("group 'quiet'");
  }

  @Test
  void deletesThatAreDenied() {
    queue.wire().always(Wire.DELETE, RequestFault.FORBIDDEN);
    queue.send(large("a"));
    assertThat(queue.status()).containsOnlyKeys("messages");
    queue.drain();

    assertThat(queue.status().get("garbage")).contains("at least 1", "a delete failed: 403");
  }

  @Test
  void anUploadOnItsWayInIsNoGarbage() {
    Wire.Trap commit = queue.wire().once(Wire.COMMIT, RequestFault.REQUEST_HELD);
    CompletableFuture<?> sent = queue.startSend(large("a"));
    commit.awaitSprung();
    queue.node().at(queue.node().now().plus(ofSeconds(1)), commit::release);
    TestQueue onCall = world.node().open("q");

    assertThat(onCall.status()).containsOnlyKeys("messages");
    assertThat(onCall.wire().count(Wire.DELETE)).isZero();
    assertThat(sent).isCompleted();
  }

  @Test
  void garbageThatOnlyOtherNodesMayNotDelete() {
    queue.wire().always(Wire.DELETE, RequestFault.FORBIDDEN);
    queue.send(numbered(200).stream().map(label -> label + " ".repeat(1000)).toList());
    queue.drain();

    assertThat(status("q").get("garbage")).contains("check that the nodes may delete");
  }

  @Test
  void aStoreThatSaysThatItIsFull() {
    Finding full = new Finding(Finding.Severity.FAILURE, "file system", "the disk is full");
    queue
        .wire()
        .through(
            new ForwardingStore(world.store()) {
              @Override
              public StoreDescription describe() {
                return new StoreDescription("disk", Optional.empty(), List.of(full), List.of());
              }
            });

    assertThat(queue.operate(AdminOperations::status)).contains(full);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 60})
  void jobsThatArePutOffForEverWhetherOrNotTheyAreRelocated(int count) {
    queue.worker(m -> Act.fail(new RetryLaterException(ofSeconds(100)))).start();
    numbered(count).forEach(queue::send);
    world.run(ofMinutes(61));

    QueueStats stats = world.node().open("q").stats();

    assertThat(stats.oldestReadyAge().orElse(Duration.ZERO)).isLessThan(ofMinutes(1));
    assertThat(stats.oldestUnfinishedAge().orElseThrow()).isGreaterThan(ofMinutes(60));
    assertThat(status("q").get("retries")).contains("unfinished for 61m");
  }

  @Test
  void aDelayedMessageHasNoAgeUntilItIsDue() {
    queue.send(Message.of("later").withDelay(ofHours(2)));
    world.run(ofHours(1));

    assertThat(queue.stats().oldestUnfinishedAge()).isEmpty();
    assertThat(status("q")).containsOnlyKeys("messages");
  }

  @Test
  void aBacklogThatConsumersAreTooSlowFor() {
    queue.send(numbered(100));
    queue.worker(m -> Act.succeedAfter(ofSeconds(20))).start();
    world.run(ofSeconds(370));

    assertThat(status("q").get("backlog")).contains("6m");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeadLetterQueueThatCannotBeRead(boolean forbidden) {
    queue.node().create("q-dlq");
    queue.send("a");
    if (forbidden) {
      queue.wire().always(Wire.is(StorePort.Verb.GET, "manifests/q-dlq/"), RequestFault.FORBIDDEN);
    } else {
      world.overwrite("manifests/q-dlq/0.0", new byte[0]);
    }

    assertThat(queue.stats().ready()).isEqualTo(1);
    assertThat(queue.stats().deadLettersError().orElseThrow())
        .contains(forbidden ? "403" : "truncated");
    assertThat(queue.status().get("dead letters")).contains("cannot be read");
  }

  private Map<String, String> status(String name) {
    return world.node().open(name).status();
  }
}
