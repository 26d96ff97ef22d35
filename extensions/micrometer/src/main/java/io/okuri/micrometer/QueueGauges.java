package io.okuri.micrometer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.okuri.MessageQueue;
import io.okuri.QueueStats;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** One queue's gauges, which all show its latest reading. */
final class QueueGauges {
  private static final System.Logger LOG = System.getLogger("io.okuri.micrometer");

  private record Reading(QueueStats stats, long nanoTime) {}

  private final MessageQueue queue;
  private final MeterRegistry registry;
  private final Tags tags;
  private final Duration shelfLife;
  private final List<Meter> meters;

  private volatile @Nullable Reading latest;

  /** Whether the present run of failures has been logged. Only the reading thread uses it. */
  private boolean warned;

  QueueGauges(MessageQueue queue, MeterRegistry registry, Tags tags, Duration shelfLife) {
    this.queue = queue;
    this.registry = registry;
    this.tags = tags;
    this.shelfLife = shelfLife;
    this.meters =
        List.of(
            count("okuri.queue.ready", "Messages that wait for a receiver", QueueStats::ready),
            count(
                "okuri.queue.in.flight", "Messages claimed and not settled", QueueStats::inFlight),
            count("okuri.queue.delayed", "Messages that are not due yet", QueueStats::delayed),
            count(
                "okuri.queue.dead.letters",
                "Messages in its dead-letter queue",
                stats ->
                    stats.deadLettersError().isPresent()
                        ? Double.NaN
                        : (double) stats.deadLetters()),
            age(
                "okuri.queue.oldest.age",
                "How long the oldest ready message has waited",
                QueueStats::oldestReadyAge),
            age(
                "okuri.queue.oldest.unfinished.age",
                "The age of the oldest message that is ready, in flight or waiting for a retry",
                QueueStats::oldestUnfinishedAge));
  }

  /** Asks the store. */
  void read() {
    try {
      latest = new Reading(queue.stats(), nanoTime());
      warned = false;
    } catch (RuntimeException e) {
      latest = null;
      if (!warned && !Thread.currentThread().isInterrupted()) {
        LOG.log(
            Level.WARNING, "queue {0}: cannot read its stats: {1}", queue.name(), e.getMessage());
      }
      warned = true;
    }
  }

  void remove() {
    meters.forEach(registry::remove);
  }

  private Gauge count(String name, String description, ToDoubleFunction<QueueStats> field) {
    return Gauge.builder(name, () -> value(field))
        .description(description)
        .tags(tags)
        .register(registry);
  }

  private double value(ToDoubleFunction<QueueStats> field) {
    Reading reading = latest;
    return reading == null || nanoTime() - reading.nanoTime() > shelfLife.toNanos()
        ? Double.NaN
        : field.applyAsDouble(reading.stats());
  }

  private long nanoTime() {
    return registry.config().clock().monotonicTime();
  }

  private TimeGauge age(
      String name, String description, Function<QueueStats, Optional<Duration>> field) {
    return TimeGauge.builder(
            name,
            () -> value(stats -> (double) field.apply(stats).orElse(Duration.ZERO).toMillis()),
            MILLISECONDS)
        .description(description)
        .tags(tags)
        .register(registry);
  }
}
