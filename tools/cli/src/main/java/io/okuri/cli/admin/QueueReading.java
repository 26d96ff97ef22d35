package io.okuri.cli.admin;

import io.okuri.OkuriException;
import io.okuri.QueueName;
import io.okuri.QueueRates;
import io.okuri.QueueStats;
import io.okuri.cli.console.HumanText;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One look at a queue, as an object of JSON or a row of a table. */
sealed interface QueueReading {
  List<String> HEADS =
      List.of(
          "QUEUE",
          "READY",
          "IN FLIGHT",
          "DELAYED",
          "DEAD",
          "OLDEST",
          "IN/S",
          "OUT/S",
          "DRAINS IN",
          "COMMITS/S",
          "$/MONTH",
          "");

  /** A new map. */
  Map<String, @Nullable Object> figures();

  /** A cell for each of {@link #HEADS}. */
  List<String> cells();

  QueueReading orThrow();

  record Failed(QueueName name, OkuriException cause) implements QueueReading {
    @Override
    public Map<String, @Nullable Object> figures() {
      Map<String, @Nullable Object> figures = new LinkedHashMap<>();
      figures.put("queue", name.value());
      figures.put("error", cause.getMessage());
      return figures;
    }

    @Override
    public List<String> cells() {
      String why = HumanText.oneLine("" + cause.getMessage());
      return List.of(name.value(), "-", "-", "-", "-", "-", "-", "-", "-", "-", "-", why);
    }

    @Override
    public QueueReading orThrow() {
      throw cause;
    }
  }

  record Read(QueueName name, QueueStats stats, Optional<QueueRates> rates)
      implements QueueReading {
    @Override
    public Map<String, @Nullable Object> figures() {
      Map<String, @Nullable Object> figures = new LinkedHashMap<>();
      figures.put("queue", name.value());
      figures.putAll(StatsFigures.json(stats));
      figures.put("inPerSecond", rate(QueueRates::inPerSecond).orElse(null));
      figures.put("outPerSecond", rate(QueueRates::outPerSecond).orElse(null));
      figures.put(
          "timeToDrainMillis",
          rates.flatMap(QueueRates::timeToDrain).map(Duration::toMillis).orElse(null));
      figures.put("commitsPerSecond", rates.map(r -> rounded(r.commitsPerSecond())).orElse(null));
      figures.put(
          "leastDollarsAMonth", rates.map(r -> rounded(r.leastDollarsAMonth())).orElse(null));
      return figures;
    }

    @Override
    public List<String> cells() {
      return List.of(
          name.value(),
          HumanText.number(stats.ready()),
          HumanText.number(stats.inFlight()),
          HumanText.number(stats.delayed()),
          stats.deadLettersError().isEmpty() ? HumanText.number(stats.deadLetters()) : "?",
          stats.oldestReadyAge().map(HumanText::age).orElse("-"),
          cell("%,.1f", rate(QueueRates::inPerSecond)),
          cell("%,.1f", rate(QueueRates::outPerSecond)),
          rates
              .filter(r -> stats.ready() > 0)
              .map(r -> r.timeToDrain().map(HumanText::age).orElse("never"))
              .orElse("-"),
          cell("%.1f", rates.map(QueueRates::commitsPerSecond)),
          cell("%,.2f", rates.map(QueueRates::leastDollarsAMonth)),
          stats.paused() ? "paused" : stats.heldBackFor().isPresent() ? "held back" : "");
    }

    @Override
    public QueueReading orThrow() {
      return this;
    }

    private Optional<Double> rate(Function<QueueRates, OptionalDouble> which) {
      return rates
          .map(which)
          .filter(OptionalDouble::isPresent)
          .map(rate -> rounded(rate.getAsDouble()));
    }

    private static double rounded(double value) {
      return Math.round(value * 100) / 100.0;
    }

    private static String cell(String format, Optional<Double> value) {
      return value.map(known -> String.format(Locale.ROOT, format, known)).orElse("-");
    }
  }
}
