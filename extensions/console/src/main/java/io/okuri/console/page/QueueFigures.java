package io.okuri.console.page;

import static io.okuri.console.page.DisplayText.NOTHING;

import io.okuri.QueueRates;
import io.okuri.QueueStats;
import io.okuri.console.store.QueueReading;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** A queue's figures, in words. */
record QueueFigures(
    String name,
    Condition condition,
    String ready,
    String inFlight,
    String delayed,
    String dead,
    boolean hasDead,
    String oldest,
    String in,
    String out,
    String drains,
    String commits,
    String cost) {

  private static final Duration NEGLECTED = Duration.ofMinutes(1);
  private static final Duration LATE = Duration.ofMinutes(5);

  /** How a queue is doing. The lower its rank, the more it needs someone. */
  record Condition(int rank, String tone, String label, String why) {
    boolean needsSomeone() {
      return tone.equals("bad") || tone.equals("warn");
    }
  }

  static QueueFigures of(QueueReading reading) {
    Optional<QueueStats> stats = reading.stats();
    Optional<QueueRates> rates = reading.rates();
    return new QueueFigures(
        reading.name(),
        conditionOf(reading),
        count(stats, QueueStats::ready),
        count(stats, QueueStats::inFlight),
        count(stats, QueueStats::delayed),
        count(stats.filter(some -> some.deadLettersError().isEmpty()), QueueStats::deadLetters),
        stats.filter(some -> some.deadLetters() > 0).isPresent(),
        stats.flatMap(QueueStats::oldestReadyAge).map(DisplayText::age).orElse(NOTHING),
        rates.map(some -> DisplayText.rate(some.inPerSecond())).orElse(NOTHING),
        rates.map(some -> DisplayText.rate(some.outPerSecond())).orElse(NOTHING),
        rates.map(QueueFigures::drains).orElse(NOTHING),
        rates
            .map(some -> DisplayText.rate(OptionalDouble.of(some.commitsPerSecond())))
            .orElse(NOTHING),
        rates.map(some -> DisplayText.dollars(some.leastDollarsAMonth())).orElse(NOTHING));
  }

  /** As JSON, for the charts: seconds, ready, in flight, in and out. */
  static String points(List<QueueReading.Point> history) {
    return history.stream()
        .map(
            point ->
                String.format(
                    Locale.ROOT,
                    "[%d,%d,%d,%.2f,%.2f]",
                    point.at().getEpochSecond(),
                    point.ready(),
                    point.inFlight(),
                    point.in(),
                    point.out()))
        .collect(Collectors.joining(",", "[", "]"))
        .replace("NaN", "null");
  }

  private static String drains(QueueRates rates) {
    return rates
        .timeToDrain()
        .map(time -> time.isZero() ? NOTHING : DisplayText.age(time))
        .orElse("never");
  }

  private static String count(Optional<QueueStats> stats, ToLongFunction<QueueStats> figure) {
    return stats.map(some -> DisplayText.number(figure.applyAsLong(some))).orElse(NOTHING);
  }

  private static Condition conditionOf(QueueReading reading) {
    if (reading.stats().isEmpty()) {
      return reading
          .error()
          .map(error -> new Condition(0, "bad", "Unreadable", error))
          .orElse(new Condition(9, "quiet", "Not read yet", ""));
    }
    QueueStats stats = reading.stats().get();
    Duration oldest = stats.oldestReadyAge().orElse(Duration.ZERO);
    if (stats.paused()) {
      return new Condition(1, "bad", "Paused", "");
    } else if (stats.heldBackFor().isPresent()) {
      return new Condition(3, "warn", "Held back", "");
    } else if (oldest.compareTo(NEGLECTED) >= 0 && stats.inFlight() == 0) {
      return new Condition(2, "bad", "Not moving", "");
    } else if (oldest.compareTo(LATE) >= 0) {
      return new Condition(3, "warn", "Late", "");
    } else if (stats.deadLetters() > 0 || stats.deadLettersError().isPresent()) {
      return new Condition(4, "warn", "Dead letters", stats.deadLettersError().orElse(""));
    }
    boolean flowing = reading.rates().filter(rates -> rates.commitsPerSecond() > 0).isPresent();
    if (stats.inFlight() > 0 || flowing) {
      return new Condition(5, "good", "Active", "");
    }
    return new Condition(6, "quiet", stats.ready() > 0 ? "Waiting" : "Idle", "");
  }
}
