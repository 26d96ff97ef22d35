package io.okuri.benchmarks.load;

import io.okuri.Message;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;

/**
 * What a {@link Trial} does. It starts as one producer node and one consumer node on one shard,
 * with messages of 1 KiB and default settings. Each method changes it and returns it.
 *
 * <pre>{@code
 * Workload.paced(100).consumers(7).lasting(warmUp, measured)
 * }</pre>
 */
public final class Workload {
  /** The default size of a body. */
  public static final int BODY_BYTES = 1024;

  /** How many messages of the default size may be between send and handler, when flat out. */
  public static final int IN_FLIGHT = 32_000;

  final OptionalDouble rate;
  int producers = 1;
  int consumers = 1;
  int bodyBytes = BODY_BYTES;
  UnaryOperator<Message> label = UnaryOperator.identity();
  Optional<byte[]> result = Optional.empty();
  OkuriOptions node = OkuriOptions.defaults();
  QueueOptions queue = QueueOptions.none();
  Duration warmUp = Duration.ZERO;
  Duration measured = Duration.ofSeconds(10);

  private Workload(OptionalDouble rate) {
    this.rate = rate;
  }

  /** Each producer sends this many messages a second, at random moments, to single handlers. */
  public static Workload paced(double rate) {
    return new Workload(OptionalDouble.of(rate));
  }

  /** Producers send as fast as {@link #IN_FLIGHT} allows, to batch handlers. */
  public static Workload flatOut() {
    return new Workload(OptionalDouble.empty());
  }

  /** How many nodes send. */
  public Workload producers(int nodes) {
    producers = nodes;
    return this;
  }

  /** How many other nodes run a worker. With none, the queue is drained after the measurement. */
  public Workload consumers(int nodes) {
    consumers = nodes;
    return this;
  }

  /** The size of a body, from {@link Ledger#MIN_BYTES} up. */
  public Workload bodyBytes(int bytes) {
    bodyBytes = bytes;
    return this;
  }

  /**
   * Gives each message one of so many tenants, and one of the first so many priorities, at random.
   */
  public Workload sharedBy(int tenants, int priorities) {
    label =
        message ->
            message
                .withTenant("t" + ThreadLocalRandom.current().nextInt(tenants))
                .withPriority(1 + ThreadLocalRandom.current().nextInt(priorities));
    return this;
  }

  /** Has the queue keep records, and gives each job a result of this size. */
  public Workload tracked(int resultBytes) {
    queue = queue.withKeep(Duration.ofDays(1));
    result = Optional.of(new byte[resultBytes]);
    return this;
  }

  /** Every node's linger. */
  public Workload linger(Duration linger) {
    node = node.withLinger(linger);
    return this;
  }

  /** Every node's options. If they listen for peers, the first node does and the others connect. */
  public Workload nodes(OkuriOptions options) {
    node = options;
    return this;
  }

  /** The queue's shards. */
  public Workload shards(int shards) {
    queue = queue.withShards(shards);
    return this;
  }

  /** How long to send before the measurement begins, and how long after. */
  public Workload lasting(Duration warmUp, Duration measured) {
    this.warmUp = warmUp;
    this.measured = measured;
    return this;
  }

  /** Larger messages get the same allowance in bytes, so that they fit the heap. */
  int allowance() {
    return Math.max(2, Math.min(IN_FLIGHT, IN_FLIGHT * BODY_BYTES / bodyBytes));
  }
}
