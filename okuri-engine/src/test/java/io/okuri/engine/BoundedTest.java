package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.numbered;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.RetryLaterException;
import io.okuri.engine.port.Futures;
import io.okuri.engine.worker.WorkerSettings.Until;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker.Act;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.util.Collections;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Small versions of the backlogs that the benchmarks build, with the standard limits. */
class BoundedTest {
  private static final String BODY = "x".repeat(100);

  private final World world = new World();
  private final TestQueue queue = world.node().create("q");

  @Test
  void manySegmentsOfReadyMessages() {
    for (int i = 0; i < 1500; i++) {
      queue.send(Collections.nCopies(2, "x".repeat(17_000)));
    }

    requireBounded(BODY.length() * 170);
  }

  @Test
  void manyMessagesDelayedToRandomTimes() {
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < 400; i++) {
      world.await(
          Futures.each(
              numbered(i % 2 == 0 ? 3 : 500),
              m ->
                  queue.startSend(
                      Message.of(BODY).withDelay(ofSeconds(random.nextInt(3600, 86_400))))));
    }
    world.run(ofHours(2));

    requireBounded(BODY.length());
  }

  @Test
  void manyMessagesNackedForAnHourOneByOne() {
    queue.send(Collections.nCopies(20_000, BODY));
    int[] spread = {0};
    queue
        .worker(m -> Act.fail(new RetryLaterException(ofHours(1).plusMillis(spread[0]++))))
        .concurrency(16)
        .runUntil(Until.IDLE);
    assertThat(queue.stats().delayed()).isEqualTo(20_000);
    queue.send("ready");

    requireBounded("ready".length());
  }

  private void requireBounded(int firstLength) {
    world.run(ofSeconds(30));
    assertThat(world.bytes("manifests/q/0.0").length).isLessThan(128 << 10);

    TestQueue cold = world.node().open("q");
    assertThat(cold.receiveOne().body()).hasSize(firstLength);
    assertThat(cold.wire().count(Wire.ANY)).isLessThanOrEqualTo(10);

    cold.wire().resetCounts();
    cold.send("one more");
    assertThat(cold.wire().count(Wire.ANY))
        .as("a send costs what it does on an empty queue")
        .isEqualTo(1);
    assertThat(queue.node().faults).isEmpty();
  }
}
