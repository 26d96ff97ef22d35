package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.numbered;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.OkuriOptions;
import io.okuri.StoreException;
import io.okuri.engine.world.ForwardingStore;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.World;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A store that takes one write a second to a key, at 60 ms a PUT, in virtual time. */
class RateLimitTest {
  private static final Duration RUN = ofMinutes(1);

  private final World world = new World();
  private final Limited store = new Limited(world);

  @Test
  void oneWriterSustainsEightCommitsASecondAndIsNeverThrottled() {
    TestQueue queue = writer();
    long before = world.manifest("q", 0).sequence();

    List<Duration> latencies = world.sendSteadily(List.of(queue), 100, RUN);

    long commits = world.manifest("q", 0).sequence() - before;
    assertThat(commits).isGreaterThanOrEqualTo(8 * RUN.toSeconds());
    assertThat(store.throttled).isZero();
    assertThat(Collections.max(latencies)).isLessThan(ofSeconds(1));
  }

  @Test
  void fourWritersLoseNothingAndNoneStarves() {
    List<TestQueue> queues = Stream.generate(this::writer).limit(4).toList();

    List<Duration> latencies = world.sendSteadily(queues, 100, RUN);

    assertThat(Collections.max(latencies)).isLessThan(ofSeconds(5));
    assertThat(queues.get(0).drain())
        .containsExactlyInAnyOrderElementsOf(numbered(latencies.size()));
  }

  private TestQueue writer() {
    TestNode node = world.node(OkuriOptions.defaults().withLinger(Duration.ZERO));
    node.wire.declareWriteInterval(ofSeconds(1));
    node.wire.varyLatency();
    node.wire.through(store);
    return node.create("q");
  }

  private static final class Limited extends ForwardingStore {
    private final World world;
    private final Map<String, Duration> writtenAt = new HashMap<>();
    private int throttled;

    Limited(World world) {
      super(world.store());
      this.world = world;
    }

    @Override
    public WriteResult create(String key, byte[] body) {
      return limited(key, () -> super.create(key, body));
    }

    @Override
    public WriteResult replace(String key, Version expected, byte[] body) {
      return limited(key, () -> super.replace(key, expected, body));
    }

    private WriteResult limited(String key, Supplier<WriteResult> write) {
      if (writtenAt.containsKey(key) && world.elapsed().minus(writtenAt.get(key)).toSeconds() < 1) {
        throttled++;
        return new WriteResult.Unknown(new StoreException(StoreException.Kind.THROTTLED, "429"));
      }
      WriteResult result = write.get();
      if (result instanceof WriteResult.Applied) {
        writtenAt.put(key, world.elapsed());
      }
      return result;
    }
  }
}
