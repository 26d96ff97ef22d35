package io.okuri.benchmarks.load;

import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.spi.ConditionalObjectStore;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/**
 * Replicas of an ordinary service, in real time and in this JVM. Each runs a worker of concurrency
 * 4 with a 50 ms handler on every queue, and sends go to the first queue. A fleet takes one
 * measurement, which throws if a message is lost.
 */
public final class Fleet implements AutoCloseable {
  private static final int CONCURRENCY = 4;
  private static final Duration HANDLER = Duration.ofMillis(50);
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  /** The replicas share this JVM's cores, on which hundreds of handshakes at once time out. */
  private static final int WAVE = 10;

  private static final Duration BETWEEN_WAVES = Duration.ofMillis(500);

  private final MeteredStore store;
  private final List<Okuri> nodes = new CopyOnWriteArrayList<>();
  private final List<MessageQueue> firstQueues = new CopyOnWriteArrayList<>();
  private final Ledger ledger = new Ledger(Workload.BODY_BYTES);
  private final Latency sends = new Latency();
  private final Latency toHandler = new Latency();
  private final LongAdder failedSends = new LongAdder();
  private final Queue<CompletableFuture<?>> answers = new ConcurrentLinkedQueue<>();
  private volatile boolean measuring;
  private volatile long measuredFrom;

  /** Takes over an empty store, which many threads may use at once. */
  public Fleet(ConditionalObjectStore store) {
    this.store = new MeteredStore(store);
  }

  /** Creates the queues, and then starts the replicas in waves, as a rolling deploy does. */
  public Fleet start(int replicas, int queues, OkuriOptions options) throws InterruptedException {
    List<String> names = IntStream.range(0, queues).mapToObj(Fleet::queueName).toList();
    try (Okuri creator = Okuri.open(store, OkuriOptions.defaults())) {
      names.forEach(creator::openOrCreate);
    }
    for (int started = 0; started < replicas; started += WAVE) {
      Thread.sleep(started == 0 ? 0 : BETWEEN_WAVES.toMillis());
      inParallel(Math.min(WAVE, replicas - started), () -> startReplica(names, options));
    }
    return this;
  }

  /** Each replica sends {@code rate} messages a second, at random moments. */
  public FleetOutcome steady(double rate, Duration warmUp, Duration measured)
      throws InterruptedException {
    sendFor(warmUp, rate * firstQueues.size());
    Requests before = beginMeasuring();
    long sent = sendFor(measured, rate * firstQueues.size());
    return outcome(store.requests().since(before), measured.toMillis() / 1e3, sent);
  }

  /** The requests are those of a time with no send. The latencies are of single sends after it. */
  public FleetOutcome idle(Duration warmUp, Duration measured, int probes)
      throws InterruptedException {
    Thread.sleep(warmUp.toMillis());
    Requests before = beginMeasuring();
    Thread.sleep(measured.toMillis());
    Requests requests = store.requests().since(before);
    for (int i = 0; i < probes; i++) {
      send(anyReplica(), System.nanoTime()).join();
      ledger.awaitAll(PATIENCE);
      Thread.sleep(measured.dividedBy(2L * probes).toMillis());
    }
    return outcome(requests, measured.toMillis() / 1e3, 0);
  }

  /**
   * Bursts of new nodes, each of which opens, connects, sends one message and closes. A message's
   * time runs from before its node is opened. The requests are everyone's, replicas' included, and
   * have no monthly cost.
   */
  public FleetOutcome bursts(int senders, int warmUps, int measured, Duration pause)
      throws InterruptedException {
    for (int i = 0; i < warmUps; i++) {
      burst(senders, pause);
    }
    Requests before = beginMeasuring();
    for (int i = 0; i < measured; i++) {
      burst(senders, pause);
    }
    return outcome(store.requests().since(before), Double.NaN, (long) senders * measured);
  }

  @Override
  public void close() {
    try (store) {
      ParallelTasks.run(nodes.stream().map(node -> Executors.callable(node::close)).toList());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void startReplica(List<String> names, OkuriOptions options) {
    Okuri node = Okuri.open(store, options);
    nodes.add(node);
    List<MessageQueue> queues = names.stream().map(node::queue).toList();
    queues.forEach(queue -> queue.worker(this::handle).concurrency(CONCURRENCY).start());
    firstQueues.add(queues.get(0));
  }

  private void burst(int senders, Duration pause) throws InterruptedException {
    OkuriOptions options = OkuriOptions.defaults().withPeers(PeerOptions.connectOnly());
    long due = System.nanoTime();
    inParallel(
        senders,
        () -> {
          try (Okuri node = Okuri.open(store, options)) {
            send(node.queue(queueName(0)), due).join();
          }
        });
    ledger.awaitAll(PATIENCE);
    Thread.sleep(pause.toMillis());
  }

  private long sendFor(Duration span, double rate) throws InterruptedException {
    long start = System.nanoTime();
    long count = 0;
    for (Arrivals arrivals = new Arrivals(start, span, rate, ThreadLocalRandom.current());
        arrivals.hasNext();
        count++) {
      long due = arrivals.next();
      TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
      var unused = send(anyReplica(), due);
    }
    TimeUnit.NANOSECONDS.sleep(start + span.toNanos() - System.nanoTime());
    return count;
  }

  /** Its result never fails, since a failed send is counted instead. */
  private CompletableFuture<?> send(MessageQueue queue, long due) {
    byte[] body = ledger.issue(due);
    CompletableFuture<?> answered =
        queue
            .sendAsync(Message.of(body))
            .handle(
                (result, failure) -> {
                  if (failure == null) {
                    record(sends, due);
                  } else {
                    failedSends.increment();
                    ledger.arrive(body); // It is owed no delivery.
                  }
                  return due;
                });
    answers.add(answered);
    return answered;
  }

  private void handle(Job job) throws InterruptedException {
    byte[] body = job.body();
    synchronized (ledger) { // So that the last arrival is recorded before the run can end.
      if (ledger.arrive(body)) {
        record(toHandler, Ledger.dueOf(body));
      }
    }
    Thread.sleep(HANDLER.toMillis());
  }

  private void record(Latency latency, long due) {
    if (measuring && due - measuredFrom >= 0) {
      latency.record(System.nanoTime() - due);
    }
  }

  private Requests beginMeasuring() {
    measuredFrom = System.nanoTime();
    measuring = true;
    return store.requests();
  }

  private FleetOutcome outcome(Requests requests, double seconds, long sent)
      throws InterruptedException {
    answers.forEach(CompletableFuture::join);
    ledger.awaitAll(PATIENCE);
    return new FleetOutcome(
        Prices.S3.of(requests) * FleetOutcome.SECONDS_A_MONTH / seconds,
        (double) (requests.puts() + requests.lists()) / sent,
        failedSends.sum(),
        sends.millisAt(99),
        toHandler.millisAt(50),
        toHandler.millisAt(99));
  }

  private MessageQueue anyReplica() {
    return firstQueues.get(ThreadLocalRandom.current().nextInt(firstQueues.size()));
  }

  private static void inParallel(int copies, Runnable task) throws InterruptedException {
    Callable<Object> callable = Executors.callable(task);
    ParallelTasks.run(Collections.nCopies(copies, callable));
  }

  private static String queueName(int number) {
    return "q" + number;
  }
}
