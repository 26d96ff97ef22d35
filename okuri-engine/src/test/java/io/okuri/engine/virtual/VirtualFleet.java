package io.okuri.engine.virtual;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.Message;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.SendResult;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.Ports;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.queue.Node;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.worker.Backoff;
import io.okuri.engine.worker.HandlerFailure;
import io.okuri.engine.worker.HandlerRunner;
import io.okuri.engine.worker.WorkerGroup;
import io.okuri.engine.worker.WorkerSettings;
import io.okuri.spi.ConditionalObjectStore;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Replicas of an ordinary service, in virtual time at S3's latency. Each sends 1 KiB messages at
 * random moments, and runs a worker of concurrency 4 with a 50 ms handler on every queue. They all
 * start within a second.
 */
public final class VirtualFleet {
  private static final Duration HANDLER = ofMillis(50);
  private static final Duration DRAIN = Duration.ofMinutes(5);
  private static final double SECONDS_A_MONTH = 30 * 86_400;

  /**
   * What to run.
   *
   * @param rate each replica's sends a second, all to the first queue
   * @param node every replica's options. With peers, their address is ignored, and each listens on
   *     one of its own
   * @param writeInterval the store's limit on writes to one key, or zero
   */
  public record Plan(
      int replicas,
      double rate,
      int queues,
      OkuriOptions node,
      QueueOptions queue,
      Duration writeInterval,
      Duration warmUp,
      Duration length,
      long seed) {
    /** One queue and default settings, measured for a minute after half a minute. */
    public static Plan of(int replicas, double rate, OkuriOptions node) {
      return new Plan(
          replicas,
          rate,
          1,
          node,
          QueueOptions.none(),
          Duration.ZERO,
          ofSeconds(30),
          Duration.ofMinutes(1),
          1);
    }
  }

  /**
   * What was measured after the warm-up. Latencies are least first.
   *
   * @param puts a second, with the LISTs, which cost the same
   * @param gets a second
   * @param failed the sends that failed, in the warm-up too
   * @param unhandled the sends that succeeded and never reached a handler
   * @param repeats the deliveries beyond a message's first
   */
  public record Result(
      double puts,
      double gets,
      long failed,
      long unhandled,
      long repeats,
      List<Duration> sends,
      List<Duration> toHandler) {
    /** At S3's prices. */
    public double dollarsAMonth() {
      return (5.00 * puts + 0.40 * gets) / 1e6 * SECONDS_A_MONTH;
    }

    public static Duration percentile(List<Duration> sorted, int percent) {
      return sorted.isEmpty() ? Duration.ZERO : sorted.get(sorted.size() * percent / 100);
    }
  }

  private final Plan plan;
  private final EventQueue events = new EventQueue();
  private final SplittableRandom random;
  private final VirtualS3 store;
  private final VirtualNetwork network;
  private final List<Duration> sends = new ArrayList<>();
  private final List<Duration> toHandler = new ArrayList<>();
  private final Set<UUID> stored = new HashSet<>();
  private final Set<UUID> handled = new HashSet<>();
  private long measuredFrom = Long.MAX_VALUE;
  private boolean sending = true;
  private long unanswered;
  private long failed;
  private long repeats;

  private VirtualFleet(Plan plan, ConditionalObjectStore empty) {
    this.plan = plan;
    this.random = new SplittableRandom(plan.seed());
    this.store = new VirtualS3(events, empty, plan.writeInterval(), random.split());
    this.network =
        new VirtualNetwork(
            events, (from, to) -> Duration.ofNanos(random.nextInt(250_000, 750_000)));
  }

  /** Runs a plan on an empty store that answers at once. */
  public static Result run(Plan plan, ConditionalObjectStore empty) {
    return new VirtualFleet(plan, empty).run();
  }

  private Result run() {
    VirtualProcess first = new VirtualProcess(events, "creator");
    Node creator = newNode(first, OkuriOptions.defaults());
    CompletableFuture<?> created =
        Futures.each(names(), name -> creator.openOrCreate(name, plan.queue()))
            .thenCompose(all -> creator.close());
    events.runUntil(created::isDone, DRAIN);
    first.kill();
    for (int i = 0; i < plan.replicas(); i++) {
      VirtualProcess process = new VirtualProcess(events, "replica-" + i);
      process.after(ofMillis(random.nextInt(1000)), () -> startReplica(process));
    }
    events.run(plan.warmUp());
    measuredFrom = events.now();
    store.resetCounts();
    events.run(plan.length());
    double seconds = plan.length().toMillis() / 1000.0;
    double puts = (store.count(StorePort.Verb.PUT) + store.count(StorePort.Verb.LIST)) / seconds;
    double gets = store.count(StorePort.Verb.GET) / seconds;
    sending = false;
    for (long end = events.now() + DRAIN.toNanos();
        events.now() < end && (unanswered > 0 || !handled.containsAll(stored)); ) {
      events.run(ofSeconds(1));
    }
    stored.removeAll(handled);
    Collections.sort(sends);
    Collections.sort(toHandler);
    return new Result(puts, gets, failed + unanswered, stored.size(), repeats, sends, toHandler);
  }

  private List<QueueName> names() {
    return IntStream.range(0, plan.queues()).mapToObj(i -> new QueueName("q" + i)).toList();
  }

  private Node newNode(VirtualProcess process, OkuriOptions options) {
    Ports ports =
        new Ports(
            process, process.clock(), random.split(), store.portOf(process), options.timeout());
    return new Node(
        ports, options.withName(process.name()), SizeLimits.STANDARD, options.listener());
  }

  private void startReplica(VirtualProcess process) {
    Node node = newNode(process, plan.node());
    if (plan.node().peers().isPresent()) {
      network.join(node, process, true);
    }
    WorkerSettings settings =
        new WorkerSettings(
            4,
            1,
            new Backoff(ofSeconds(1), Duration.ofMinutes(1)),
            Duration.ofMinutes(1),
            ofSeconds(25),
            WorkerSettings.Until.STOPPED,
            List.of());
    Futures.when(
        Futures.each(names(), node::open),
        queues -> {
          queues.forEach(
              queue ->
                  Futures.when(
                      node.startWorker(
                          new WorkerGroup(queue, settings, jobs -> handle(process, jobs.get(0)))),
                      stopped -> {},
                      e -> failed++));
          sendLater(process, queues.get(0));
        },
        e -> failed++);
  }

  private void sendLater(VirtualProcess process, OpenQueue queue) {
    if (plan.rate() > 0) {
      process.after(
          Duration.ofNanos((long) (random.nextExponential() * 1e9 / plan.rate())),
          () -> {
            if (sending) {
              send(process, queue);
              sendLater(process, queue);
            }
          });
    }
  }

  private void send(VirtualProcess process, OpenQueue queue) {
    long began = events.now();
    Message message = Message.of(ByteBuffer.allocate(1024).putLong(began).array());
    CompletableFuture<SendResult> send =
        queue.send(queue.isFifo() ? message.withGroup(process.name()) : message);
    unanswered++;
    Futures.whenDone(send, () -> unanswered--);
    Futures.when(
        send,
        sent -> {
          stored.add(sent.id());
          record(sends, began);
        },
        e -> failed++);
  }

  private HandlerRunner.Run handle(VirtualProcess process, ClaimedMessage job) {
    if (handled.add(job.id())) {
      record(toHandler, ByteBuffer.wrap(job.body()).getLong());
    } else {
      repeats++;
    }
    return new SuccessfulCall(
        process.now(), process.sleep(HANDLER).thenApply(over -> List.of(Optional.empty())));
  }

  private void record(List<Duration> latencies, long began) {
    if (began >= measuredFrom) {
      latencies.add(Duration.ofNanos(events.now() - began));
    }
  }

  private record SuccessfulCall(
      MonotonicTime began, @Override CompletableFuture<List<Optional<HandlerFailure>>> outcomes)
      implements HandlerRunner.Run {
    @Override
    public Optional<MonotonicTime> startedAt() {
      return Optional.of(began);
    }

    @Override
    public boolean withdraw() {
      return false;
    }

    @Override
    public void cancel(int index) {}
  }
}
