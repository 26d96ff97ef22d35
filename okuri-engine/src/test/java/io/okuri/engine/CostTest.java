package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.numbered;
import static io.okuri.engine.world.TestWorker.OK;
import static io.okuri.engine.world.Wire.COMMIT;
import static io.okuri.engine.world.Wire.DOWNLOAD;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.QueueOptions;
import io.okuri.ReceiveOptions;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.worker.WorkerSettings.Until;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker.Act;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Requests and waits at S3's latency, with default settings and messages of 1 KiB. Time is virtual,
 * so these figures depend on the protocol alone.
 */
class CostTest {
  private static final String BODY = "x".repeat(1024);
  private static final Predicate<StorePort.Request<?>> PUT = Wire.is(StorePort.Verb.PUT, "");
  private static final Predicate<StorePort.Request<?>> GET = Wire.is(StorePort.Verb.GET, "");

  private final World world = new World();
  private final List<TestQueue> nodes = new ArrayList<>();
  private final List<Long> toHandler = new ArrayList<>();
  private QueueOptions options = QueueOptions.none();

  @ParameterizedTest
  @CsvSource({"100, 60, 1.00", "1000, 20, 0.15", "10000, 4, 0.03"})
  void theWholeLifeOfAMessageBetweenTwoNodes(int rate, int seconds, double dollarsAMillion) {
    List<TestQueue> producer = nodes(1);
    startConsumers(1);

    List<Long> sends = send(producer, rate, seconds);

    assertThat(toHandler).hasSameSizeAs(sends);
    assertThat(dollarsAMillion(sends.size())).isLessThanOrEqualTo(dollarsAMillion);
    if (rate == 100) {
      assertThat(percentile(sends, 50)).isLessThanOrEqualTo(200);
      assertThat(percentile(toHandler, 50)).isLessThanOrEqualTo(400);
      assertThat(percentile(toHandler, 99)).isLessThanOrEqualTo(900);
    }
  }

  @Test
  void sevenConsumersDoNotCrowdOutOneProducer() {
    List<TestQueue> producer = nodes(1);
    startConsumers(7);

    List<Long> sends = send(producer, 100, 60);

    assertThat(percentile(sends, 99)).isLessThanOrEqualTo(600);
    assertThat(dollarsAMillion(sends.size())).isLessThanOrEqualTo(2.50);
  }

  @Test
  void sixteenWaitingConsumersDoNotAllRaceForEachMessage() {
    List<TestQueue> producer = nodes(1);
    startConsumers(16);

    send(producer, 1, 60);

    assertThat(toHandler).hasSize(60);
    assertThat(count(PUT)).isLessThanOrEqualTo(5 * 60);
  }

  @ParameterizedTest
  @CsvSource({"8, 1, 800, 1.2, 1200", "32, 8, 32, 1.5, 1000"})
  void manyProducersSeldomRace(int count, int shards, int rate, double attempts, long p99) {
    options = options.withShards(shards);
    List<TestQueue> producers = nodes(count);
    long before = commits(shards);

    List<Long> sends = send(producers, rate, 40);

    assertThat(count(COMMIT) / (double) (commits(shards) - before)).isLessThanOrEqualTo(attempts);
    assertThat(percentile(sends, 99)).isLessThanOrEqualTo(p99);
  }

  @Test
  void thirtyTwoBusyProducersOnOneShardAreSlowButNoneFails() {
    List<Long> sends = send(nodes(32), 3200, 30);

    List<Long> onceAllAreInLine = sends.subList(20 * 3200, sends.size());
    assertThat(percentile(onceAllAreInLine, 99)).isLessThan(4000);
    assertThat(world.bytes("manifests/q/0.0").length).isLessThan(256 << 10);
  }

  @Test
  void receivesThatShareACommitShareTheirReads() {
    nodes(1).get(0).send(Collections.nCopies(1280, BODY));
    TestQueue receiver = nodes(1).get(0);

    List<List<ClaimedMessage>> all =
        world.await(
            Futures.each(numbered(128), n -> receiver.startReceive(ReceiveOptions.upTo(10))));

    assertThat(all).allMatch(some -> some.size() == 10);
    assertThat(receiver.wire().count(DOWNLOAD)).isLessThanOrEqualTo(4);
  }

  @Test
  void prefetchFollowsAnInstantHandler() {
    TestQueue queue = nodes(1).get(0);
    queue.send(Collections.nCopies(20_000, BODY));
    Duration began = world.elapsed();

    queue.worker(m -> Act.succeedAfter(Duration.ZERO)).concurrency(16).runUntil(Until.EMPTY);

    assertThat(world.elapsed().minus(began)).isLessThanOrEqualTo(ofSeconds(10));
  }

  private List<TestQueue> nodes(int count) {
    List<TestQueue> made =
        Stream.generate(() -> world.node().create("q", options)).limit(count).toList();
    made.forEach(node -> node.wire().varyLatency());
    nodes.addAll(made);
    return made;
  }

  private void startConsumers(int count) {
    for (TestQueue node : nodes(count)) {
      node.worker(
              message -> {
                toHandler.add(
                    Duration.between(message.sentAt(), World.START.plus(world.elapsed()))
                        .toMillis());
                return OK;
              })
          .concurrency(16)
          .start();
    }
  }

  /** Sends from random nodes at random times, lets all be settled, and gives the latencies. */
  private List<Long> send(List<TestQueue> producers, int rate, int seconds) {
    nodes.forEach(node -> node.wire().resetCounts());
    SplittableRandom random = new SplittableRandom(1);
    List<CompletableFuture<Long>> sends = new ArrayList<>();
    for (int i = 0; i < rate * seconds; i++) {
      Duration began = world.elapsed();
      TestQueue producer = producers.get(random.nextInt(producers.size()));
      sends.add(
          producer.startSend(BODY).thenApply(sent -> world.elapsed().minus(began).toMillis()));
      world.run(Duration.ofNanos((long) (random.nextExponential() * 1e9 / rate)));
    }
    List<Long> latencies = world.await(Futures.all(sends));
    world.run(ofSeconds(3));
    return latencies;
  }

  private long count(Predicate<StorePort.Request<?>> kind) {
    return nodes.stream().mapToLong(node -> node.wire().count(kind)).sum();
  }

  private long commits(int shards) {
    return IntStream.range(0, shards)
        .mapToLong(shard -> world.manifest("q", shard).sequence())
        .sum();
  }

  private double dollarsAMillion(int messages) {
    return (5.00 * count(PUT.or(Wire.LIST)) + 0.40 * count(GET)) / messages;
  }

  private static long percentile(List<Long> values, int percent) {
    return values.stream().sorted().toList().get(values.size() * percent / 100);
  }
}
