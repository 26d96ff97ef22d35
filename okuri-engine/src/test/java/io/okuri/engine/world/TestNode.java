package io.okuri.engine.world;

import io.okuri.Diagnosis;
import io.okuri.Finding;
import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.Ports;
import io.okuri.engine.queue.Node;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.salvage.Salvage;
import io.okuri.engine.virtual.VirtualProcess;
import io.okuri.engine.worker.WorkerGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A real node with its own clock and its own wire to the bucket. */
public final class TestNode implements EventLoop {
  public final List<OkuriException> faults = new ArrayList<>();
  public final List<String> peerFaults = new ArrayList<>();
  public final List<String> coordinators = new ArrayList<>();
  public final Wire wire;
  public int forwards;
  public int fallbacks;

  private final World world;
  private final Node node;
  private final VirtualProcess process;

  TestNode(
      World world, String name, OkuriOptions options, SizeLimits limits, SplittableRandom random) {
    this.world = world;
    this.process = new VirtualProcess(world.events(), name);
    this.wire = new Wire(world, process, random.split());
    OkuriListener listener =
        new OkuriListener() {
          @Override
          public void onFault(QueueName queue, OkuriException fault) {
            faults.add(fault);
          }

          @Override
          public void onPeerFault(OkuriException fault) {
            peerFaults.add(fault.getMessage());
          }

          @Override
          public void onCoordinatorChange(String address, boolean thisNode) {
            coordinators.add(address);
          }

          @Override
          public void onPeerForward(QueueName queue) {
            forwards++;
          }

          @Override
          public void onPeerFallback(QueueName queue) {
            fallbacks++;
          }
        };
    this.node =
        new Node(
            new Ports(process, process.clock(), random, wire, options.timeout()),
            options,
            limits,
            listener);
  }

  public TestNode withClockOffBy(Duration offset) {
    process.clock().set(offset, 1);
    return this;
  }

  /** Joins its fleet, and has a second to connect or take over. */
  public TestNode join(boolean listens) {
    world.network().join(node, process, listens);
    world.run(Duration.ofSeconds(1));
    return this;
  }

  public VirtualProcess process() {
    return process;
  }

  public TestQueue create(String name) {
    return create(name, QueueOptions.none());
  }

  public TestQueue create(String name, QueueOptions options) {
    return world.await(startCreate(name, options));
  }

  public CompletableFuture<TestQueue> startCreate(String name, QueueOptions options) {
    return node.openOrCreate(new QueueName(name), options).thenApply(this::wrap);
  }

  public TestQueue open(String name) {
    return wrap(world.await(node.open(new QueueName(name))));
  }

  public CompletableFuture<List<Finding>> startSalvage(String name, QueueOptions options) {
    return node.call(() -> new Salvage(node, new QueueName(name)).salvage(options));
  }

  public List<Finding> salvage(String name) {
    return world.await(startSalvage(name, QueueOptions.none()));
  }

  public void delete(String name) {
    world.await(new Salvage(node, new QueueName(name)).delete());
  }

  public List<String> queues() {
    return world.await(node.list()).stream().map(QueueName::value).toList();
  }

  public Diagnosis doctor() {
    return world.await(node.doctor());
  }

  public void beginClose() {
    var unused = node.close();
  }

  public void close() {
    world.await(node.close());
    kill();
  }

  /** Stops it between two instructions. Requests that have left still land. */
  public void kill() {
    process.kill();
  }

  @Override
  public MonotonicTime now() {
    return process.now();
  }

  @Override
  public Timer at(MonotonicTime when, Runnable task) {
    return process.at(when, task);
  }

  <T> CompletableFuture<T> call(Supplier<CompletableFuture<T>> operation) {
    return node.call(operation);
  }

  CompletableFuture<Void> startWorker(WorkerGroup workerLoop) {
    return node.startWorker(workerLoop);
  }

  private TestQueue wrap(OpenQueue queue) {
    return new TestQueue(world, this, queue);
  }
}
