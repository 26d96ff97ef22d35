package io.okuri.console.store;

import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueRates;
import io.okuri.QueueStats;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One queue, kept open, with what has been seen of it. Thread-safe. */
final class QueueWatch {
  /** Ten minutes, at a page's pace. */
  static final int POINTS = 120;

  private static final int SAMPLES = 6;

  /** Readings that are closer than this would make wild rates. */
  private static final Duration LEAST_GAP = Duration.ofSeconds(2);

  /** After so long with no page open, an earlier reading says nothing about the present. */
  static final Duration MEMORY = Duration.ofMinutes(10);

  private record Sample(long nanos, QueueStats stats) {
    Duration age() {
      return Duration.ofNanos(System.nanoTime() - nanos);
    }
  }

  private final Okuri node;
  private final String name;
  private final Deque<Sample> samples = new ArrayDeque<>();
  private final Deque<QueueReading.Point> history = new ArrayDeque<>();
  private volatile @Nullable MessageQueue queue;
  private volatile String deadLetterQueue = "";
  private volatile QueueReading last;
  private volatile Instant lookedAt = Instant.MIN;

  QueueWatch(Okuri node, String name) {
    this.node = node;
    this.name = name;
    this.last = QueueReading.unread(name);
  }

  private MessageQueue queue() {
    MessageQueue open = queue;
    if (open == null) {
      open = node.queue(name);
      deadLetterQueue = open.admin().settings().deadLetterQueue().value();
      queue = open;
    }
    return open;
  }

  /** Opens the queue again if it has been deleted since, for it may have been created again. */
  <T> T use(Function<MessageQueue, T> action) {
    try {
      return action.apply(queue());
    } catch (QueueNotFoundException e) {
      if (queue == null) {
        throw e;
      }
      queue = null;
      return action.apply(queue());
    }
  }

  /** As it was when the queue was opened, and empty before that. */
  String deadLetterQueue() {
    return deadLetterQueue;
  }

  QueueReading last() {
    return last;
  }

  Instant lookedAt() {
    return lookedAt;
  }

  QueueReading read() {
    lookedAt = Instant.now();
    try {
      return record(use(MessageQueue::stats));
    } catch (OkuriException e) {

      last =
          new QueueReading(
              name,
              Optional.empty(),
              Optional.of("" + e.getMessage()),
              Optional.empty(),
              List.of());
      throw e;
    }
  }

  private synchronized QueueReading record(QueueStats stats) {
    samples.removeIf(sample -> sample.age().compareTo(MEMORY) > 0);
    history.removeIf(point -> point.at().plus(MEMORY).isBefore(Instant.now()));
    Optional<QueueRates> rates = since(samples.peekFirst(), stats);
    Optional<QueueRates> lately = since(samples.peekLast(), stats);
    if (samples.isEmpty() || lately.isPresent()) {
      add(samples, new Sample(System.nanoTime(), stats), SAMPLES);
      add(
          history,
          new QueueReading.Point(
              Instant.now(),
              stats.ready(),
              stats.inFlight(),
              lately.map(now -> now.inPerSecond().orElse(Double.NaN)).orElse(Double.NaN),
              lately.map(now -> now.outPerSecond().orElse(Double.NaN)).orElse(Double.NaN)),
          POINTS);
    }
    last =
        new QueueReading(name, Optional.of(stats), Optional.empty(), rates, List.copyOf(history));
    return last;
  }

  static <T> void add(Deque<T> recent, T next, int most) {
    recent.addLast(next);
    if (recent.size() > most) {
      recent.removeFirst();
    }
  }

  private static Optional<QueueRates> since(@Nullable Sample earlier, QueueStats stats) {
    return Optional.ofNullable(earlier)
        .filter(sample -> sample.age().compareTo(LEAST_GAP) >= 0)
        .map(sample -> QueueRates.between(sample.stats(), stats, sample.age()));
  }
}
