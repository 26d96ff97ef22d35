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
import io.okuri.ReceiveOptions;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.queue.Operator;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker.Act;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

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

    assertThat(onCall.operate(Operator::status)).allMatch(f -> f.severity() == Finding.Severity.OK);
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
    queue.send(numbered(100));
    while (!queue.receive(ReceiveOptions.upTo(1).withVisibility(ofHours(1))).isEmpty()) {
      assertThat(queue.stats().ready()).isPositive();
    }

    assertThat(status("q").get("cap")).contains("64 separate claims");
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

  private Map<String, String> status(String name) {
    return world.node().open(name).status();
  }
}
