package io.okuri.engine;

import static io.okuri.engine.world.Wire.COMMIT;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.OkuriOptions;
import io.okuri.engine.port.Futures;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Nodes that share a manifest, at S3's latency, in virtual time. */
class ContentionTest {
  private final World world = new World();

  @Test
  void eightBusyNodesTakeTurnsAndNoneStarves() {
    List<TestQueue> queues = nodes(8, OkuriOptions.defaults());
    queues.forEach(queue -> queue.wire().varyLatency());

    List<Duration> latencies = world.sendSteadily(queues, 800, ofSeconds(40));

    double attempts = queues.stream().mapToLong(queue -> queue.wire().count(COMMIT)).sum();

    assertThat(attempts / world.manifest("q", 0).sequence()).isLessThan(1.3);
    assertThat(latencies.get(latencies.size() * 99 / 100)).isLessThan(ofSeconds(2));
  }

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

  private List<TestQueue> nodes(int count, OkuriOptions options) {
    return Stream.generate(() -> world.node(options).create("q")).limit(count).toList();
  }
}
