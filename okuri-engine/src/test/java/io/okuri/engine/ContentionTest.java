package io.okuri.engine;

import static io.okuri.engine.world.Wire.COMMIT;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.OkuriOptions;
import io.okuri.engine.port.Futures;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Nodes that share a manifest, at S3's latency, in virtual time. */
class ContentionTest {
  private final World world = new World();

  @Test
  void aNewcomerGetsInBesideANodeThatCommitsWithNoPause() {
    List<TestQueue> queues = nodes(2, OkuriOptions.defaults().withLinger(Duration.ZERO));
    var flood =
        Futures.repeat(
            queues.get(0).node(), () -> queues.get(0).startSend("flood").thenApply(sent -> true));
    world.run(ofSeconds(1));

    var newcomer = queues.get(1).startSend("newcomer");
    world.run(ofSeconds(3));

    assertThat(newcomer).isCompleted();
    assertThat(flood).isNotDone();
  }

  @Test
  void aBusyNodeThatDiesIsSkipped() {
    List<TestQueue> queues = nodes(2, OkuriOptions.defaults());
    world.sendSteadily(queues, 200, ofSeconds(5));
    queues.get(1).node().kill();

    assertThat(world.sendSteadily(queues.subList(0, 1), 100, ofSeconds(5)))
        .allMatch(latency -> latency.toMillis() < 600);
  }

  @Test
  void aStallOfTheStoreDoesNotSlowTheTurnsAfterIt() {
    List<TestQueue> queues = nodes(4, OkuriOptions.defaults());
    world.sendSteadily(queues, 200, ofSeconds(3));
    List<Wire.Trap> stalls =
        queues.stream().map(q -> q.wire().always(COMMIT, RequestFault.REQUEST_HELD)).toList();
    queues
        .get(0)
        .node()
        .at(
            queues.get(0).node().now().plus(ofSeconds(20)),
            () -> stalls.forEach(Wire.Trap::release));
    world.sendSteadily(queues, 20, ofSeconds(22));

    assertThat(world.sendSteadily(queues, 200, ofSeconds(5)))
        .allMatch(latency -> latency.toMillis() < 1200);
  }

  private List<TestQueue> nodes(int count, OkuriOptions options) {
    return Stream.generate(() -> world.node(options).create("q")).limit(count).toList();
  }
}
