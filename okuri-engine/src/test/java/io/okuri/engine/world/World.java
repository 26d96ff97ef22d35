package io.okuri.engine.world;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.engine.format.ManifestCodec;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.port.Futures;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.virtual.EventQueue;
import io.okuri.engine.virtual.VirtualClock;
import io.okuri.engine.virtual.VirtualNetwork;
import io.okuri.engine.virtual.VirtualProcess;
import io.okuri.local.MemoryStore;
import io.okuri.spi.KeyPage;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;

/** A bucket and any number of real nodes, on one thread, in virtual time, from one seed. */
public final class World {
  /** Limits so small that sealing, paging and eviction happen within a few messages. */
  public static final SizeLimits TINY = new SizeLimits(1024, 8, 4, 512, 2, 2, 5120, 4);

  public static final Instant START = VirtualClock.START;

  private static final Duration PATIENCE = Duration.ofHours(2);

  private final EventQueue events = new EventQueue();
  private final SplittableRandom seeds;
  private final SizeLimits limits;
  private final MemoryStore store = new MemoryStore();
  private final Set<List<VirtualProcess>> cuts = new HashSet<>();
  private final VirtualNetwork network =
      new VirtualNetwork(
          events,
          (from, to) ->
              cuts.contains(List.of(from, to)) ? Duration.ofDays(1) : Duration.ofMillis(1));
  private int nodes;

  public World() {
    this(SizeLimits.STANDARD);
  }

  public World(SizeLimits limits) {
    this(limits, 1);
  }

  public World(SizeLimits limits, long seed) {
    this.limits = limits;
    this.seeds = new SplittableRandom(seed);
  }

  /** A manifest of a version that release 7.4 is the first to know. */
  public static byte[] newerManifest() {
    ByteBuffer frame = ByteBuffer.allocate(14).put("OKMF\11\0037.4\0".getBytes(US_ASCII));
    return frame.putInt(Bytes.wrap(frame.array()).slice(0, 10).checksum()).array();
  }

  public TestNode node() {
    return node(OkuriOptions.defaults());
  }

  public TestNode node(OkuriOptions options) {
    return new TestNode(this, "node-" + ++nodes, options, limits, seeds.split());
  }

  /** A node with peers, which has not yet joined its fleet. */
  public TestNode peer(OkuriOptions options) {
    return node(options.withPeers(PeerOptions.connectOnly()).withName("node-" + (nodes + 1)));
  }

  public VirtualNetwork network() {
    return network;
  }

  /** From now on nothing gets from one node to another. */
  public void cut(TestNode from, TestNode to) {
    cuts.add(List.of(from.process(), to.process()));
  }

  /** Runs until the future is done, and gives its value or throws its failure. */
  public <T> T await(CompletableFuture<T> future) {
    runUntil(future::isDone);
    try {
      return future.join();
    } catch (CompletionException e) {
      throw Futures.unwrap(e);
    }
  }

  public void runUntil(BooleanSupplier condition) {
    assertThat(events.runUntil(condition, PATIENCE)).as("what was awaited happened").isTrue();
  }

  public void run(Duration duration) {
    events.run(duration);
  }

  /** Sends numbered messages through each queue in turn, and gives their latencies, least first. */
  public List<Duration> sendSteadily(List<TestQueue> queues, int perSecond, Duration duration) {
    List<CompletableFuture<Duration>> sends = new ArrayList<>();
    Duration gap = ofSeconds(1).dividedBy(perSecond);
    for (int i = 0; i < duration.dividedBy(gap); i++) {
      Duration start = elapsed();
      sends.add(
          queues
              .get(i % queues.size())
              .startSend("m" + i)
              .thenApply(sent -> elapsed().minus(start)));
      run(gap);
    }
    return await(Futures.all(sends)).stream().sorted().toList();
  }

  public Duration elapsed() {
    return Duration.ofNanos(events.now());
  }

  public MemoryStore store() {
    return store;
  }

  public List<String> keys(String prefix) {
    List<String> keys = new ArrayList<>();
    String token = null;
    do {
      KeyPage page = store.list(prefix, token);
      keys.addAll(page.keys());
      token = page.next().orElse(null);
    } while (token != null);
    return keys.stream().sorted().toList();
  }

  public byte[] bytes(String key) {
    return store.read(key).orElseThrow().body().clone();
  }

  public void overwrite(String key, byte[] body) {
    store.delete(List.of(key));
    store.create(key, body);
  }

  /** The newest manifest of a shard, read past every node. */
  public Manifest manifest(String queue, int shard) {
    return keys("manifests/" + queue + "/").stream()
        .filter(key -> key.startsWith("manifests/" + queue + "/" + shard + "."))
        .map(key -> ManifestCodec.decode(key, Bytes.wrap(bytes(key))))
        .max(Comparator.comparingLong(Manifest::sequence))
        .orElseThrow();
  }

  EventQueue events() {
    return events;
  }
}
