package io.okuri.micrometer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.okuri.MessageQueue;
import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.QueueName;
import io.okuri.QueuedMessage;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/**
 * Publishes what a node does, and how many messages its queues hold.
 *
 * <pre>{@code
 * OkuriMetrics metrics = new OkuriMetrics(registry);
 * Okuri okuri = Okuri.open(url, OkuriOptions.defaults().withListener(metrics));
 * metrics.watch(okuri.openOrCreate("invoices"));
 * }</pre>
 *
 * <p>As a listener it counts this node's own events, so those meters add up across nodes. The
 * gauges of a {@linkplain #watch watched} queue describe the whole queue, and do not. Thread-safe.
 */
public final class OkuriMetrics implements OkuriListener, AutoCloseable {
  private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(15);
  private static final Duration MIN_INTERVAL = Duration.ofMillis(100);
  private static final Duration MAX_INTERVAL = Duration.ofDays(1);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);

  /** What is counted for each queue. */
  private enum Event {
    COMMIT("okuri.commits", "Commits that this node won"),
    CONFLICT("okuri.commit.conflicts", "Commits that lost a race and had to be made again"),
    FORWARD("okuri.peer.forwards", "Batches of sends and settlements that a coordinator committed"),
    FALLBACK("okuri.peer.fallbacks", "Commits that this node made itself, though it has peers"),
    LEASE_LOST("okuri.leases.lost", "Messages that were taken from this node's workers"),
    DEAD_LETTER("okuri.dead.lettered", "Messages that this node moved to the dead-letter queue"),
    HANDLER_FAILURE("okuri.handler.failures", "Jobs that failed in a handler"),
    FAULT("okuri.faults", "Faults that failed no call, such as damage");

    final String meter;
    final String description;

    Event(String meter, String description) {
      this.meter = meter;
      this.description = description;
    }
  }

  private record Watch(QueueGauges gauges, Future<?> readings) {
    void end() {
      readings.cancel(true);
      gauges.remove();
    }
  }

  private final MeterRegistry registry;
  private final Tags tags;
  private final Counter coordinatorChanges;
  private final Counter peerFaults;

  /** Its thread starts with the first watch. */
  private final ScheduledThreadPoolExecutor reader =
      new ScheduledThreadPoolExecutor(1, OkuriMetrics::daemon);

  /** Guarded by this. */
  private final Map<QueueName, Watch> watches = new HashMap<>();

  /** Meters in {@code registry}. */
  public OkuriMetrics(MeterRegistry registry) {
    this(registry, Tags.empty());
  }

  /** Meters with more tags, which keep two stores apart in one registry. */
  public OkuriMetrics(MeterRegistry registry, Iterable<Tag> tags) {
    this.registry = requireNonNull(registry);
    this.tags = Tags.of(tags);
    reader.setRemoveOnCancelPolicy(true);
    // A series that first appears at 1 has no increase, so an alert would miss the first event.
    coordinatorChanges =
        Counter.builder("okuri.coordinator.changes")
            .description("Times that this node began to use a coordinator, or became it")
            .tags(this.tags)
            .register(registry);
    peerFaults =
        Counter.builder("okuri.peer.faults")
            .description("Times that this node could not use a coordinator")
            .tags(this.tags)
            .register(registry);
    for (Request kind : Request.values()) {
      requests(kind, false);
      requests(kind, true);
    }
  }

  /** As {@link #watch(MessageQueue, Duration)}, every 15 seconds. */
  public void watch(MessageQueue queue) {
    watch(queue, DEFAULT_INTERVAL);
  }

  /**
   * Publishes a queue's {@linkplain MessageQueue#stats stats} as gauges, in place of any earlier
   * watch of its name. They are read in the background, now and after each {@code interval}, so a
   * scrape makes no request and never waits for the store. A gauge is NaN before the first reading,
   * after one that failed, and when the last is more than three intervals old.
   *
   * @param interval from 100 ms to a day
   * @throws IllegalStateException if this is closed
   */
  public synchronized void watch(MessageQueue queue, Duration interval) {
    if (interval.compareTo(MIN_INTERVAL) < 0 || interval.compareTo(MAX_INTERVAL) > 0) {
      throw new IllegalArgumentException("the interval must be from 100ms to 1d");
    }
    if (reader.isShutdown()) {
      throw new IllegalStateException("the metrics are closed");
    }
    unwatch(queue);
    for (Event event : Event.values()) {
      counter(event, queue.name());
    }
    QueueGauges gauges =
        new QueueGauges(queue, registry, tagsOf(queue.name()), interval.multipliedBy(3));
    Future<?> readings =
        reader.scheduleWithFixedDelay(gauges::read, 0, interval.toMillis(), MILLISECONDS);
    watches.put(queue.name(), new Watch(gauges, readings));
  }

  /** Stops reading a queue and removes its gauges, if it was watched. */
  public synchronized void unwatch(MessageQueue queue) {
    Watch watch = watches.remove(queue.name());
    if (watch != null) {
      watch.end();
    }
  }

  @Override
  public void onFault(QueueName queue, OkuriException fault) {
    counter(Event.FAULT, queue).increment();
  }

  @Override
  public void onHandlerFailure(QueueName queue, QueuedMessage message, Throwable failure) {
    counter(Event.HANDLER_FAILURE, queue).increment();
  }

  @Override
  public void onLeaseLost(QueueName queue, int messages) {
    counter(Event.LEASE_LOST, queue).increment(messages);
  }

  @Override
  public void onDeadLetters(QueueName queue, int messages) {
    counter(Event.DEAD_LETTER, queue).increment(messages);
  }

  @Override
  public void onCommit(QueueName queue, boolean won) {
    counter(won ? Event.COMMIT : Event.CONFLICT, queue).increment();
  }

  @Override
  public void onPeerForward(QueueName queue) {
    counter(Event.FORWARD, queue).increment();
  }

  @Override
  public void onPeerFallback(QueueName queue) {
    counter(Event.FALLBACK, queue).increment();
  }

  @Override
  public void onCoordinatorChange(String address, boolean thisNode) {
    coordinatorChanges.increment();
  }

  @Override
  public void onPeerFault(OkuriException fault) {
    peerFaults.increment();
  }

  @Override
  public void onRequest(Request kind, Duration took, boolean failed) {
    requests(kind, failed).record(took);
  }

  /** Ends every watch, and the thread that read them. Events are still counted. */
  @Override
  public synchronized void close() {
    watches.values().forEach(Watch::end);
    watches.clear();
    reader.shutdown();
    try {
      reader.awaitTermination(STOP_PATIENCE.toSeconds(), SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Counter counter(Event event, QueueName queue) {
    return Counter.builder(event.meter)
        .description(event.description)
        .tags(tagsOf(queue))
        .register(registry);
  }

  private Timer requests(Request kind, boolean failed) {
    return Timer.builder("okuri.store.requests")
        .description("Requests to the store")
        .tags(tags)
        .tag("kind", kind.name().toLowerCase(Locale.ROOT))
        .tag("outcome", failed ? "failed" : "answered")
        .register(registry);
  }

  private Tags tagsOf(QueueName queue) {
    return tags.and("queue", queue.value());
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "okuri-metrics");
    thread.setDaemon(true);
    return thread;
  }
}
