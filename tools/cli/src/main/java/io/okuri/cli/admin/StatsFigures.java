package io.okuri.cli.admin;

import static java.util.Objects.requireNonNullElse;

import io.okuri.Message;
import io.okuri.QueueStats;
import io.okuri.cli.console.HumanText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One queue's stats, as JSON and as lines. */
final class StatsFigures {
  private StatsFigures() {}

  static Map<String, @Nullable Object> json(QueueStats stats) {
    Map<String, @Nullable Object> figures = counts(stats);
    figures.put(
        "oldestReadyAgeMillis", stats.oldestReadyAge().map(Duration::toMillis).orElse(null));
    figures.put(
        "oldestUnfinishedAgeMillis",
        stats.oldestUnfinishedAge().map(Duration::toMillis).orElse(null));
    figures.putAll(totals(stats));
    figures.put("heldBackForMillis", stats.heldBackFor().map(Duration::toMillis).orElse(null));
    figures.put("readyByPriority", stats.readyByPriority());
    figures.put(
        "largestTenants", stats.largestTenants().stream().map(StatsFigures::figuresOf).toList());
    return figures;
  }

  static List<String> lines(QueueStats stats) {
    Map<String, @Nullable Object> figures = counts(stats);
    figures.put("oldestReadyAge", stats.oldestReadyAge().map(HumanText::age).orElse("-"));
    figures.put("oldestUnfinishedAge", stats.oldestUnfinishedAge().map(HumanText::age).orElse("-"));
    figures.putAll(
        stats.totals().isPresent()
            ? totals(stats)
            : Map.of("totals", "need format 2: see 'okuri upgrade --help'"));
    List<String> lines = new ArrayList<>();
    figures.forEach(
        (label, value) ->
            lines.add("%-19s %s".formatted(label, requireNonNullElse(value, "unknown"))));
    lines.addAll(sharing(stats));
    return lines;
  }

  private static Map<String, @Nullable Object> counts(QueueStats stats) {
    Map<String, @Nullable Object> figures = new LinkedHashMap<>();
    figures.put("ready", stats.ready());
    figures.put("inFlight", stats.inFlight());
    figures.put("delayed", stats.delayed());
    figures.put("deadLetters", stats.deadLettersError().isEmpty() ? stats.deadLetters() : null);
    figures.put("paused", stats.paused());
    return figures;
  }

  private static Map<String, @Nullable Long> totals(QueueStats stats) {
    Map<String, @Nullable Long> figures = new LinkedHashMap<>();
    figures.put("sent", stats.totals().map(QueueStats.Totals::sent).orElse(null));
    figures.put("acked", stats.totals().map(QueueStats.Totals::acked).orElse(null));
    figures.put(
        "failedAttempts", stats.totals().map(QueueStats.Totals::failedAttempts).orElse(null));
    figures.put("deadLettered", stats.totals().map(QueueStats.Totals::deadLettered).orElse(null));
    return figures;
  }

  private static Map<String, Object> figuresOf(QueueStats.Tenant tenant) {
    Map<String, Object> figures = new LinkedHashMap<>();
    figures.put("tenant", tenant.name());
    figures.put("ready", tenant.ready());
    figures.put("inFlight", tenant.inFlight());
    return figures;
  }

  /** No lines for a queue that uses none of this. */
  private static List<String> sharing(QueueStats stats) {
    List<String> lines = new ArrayList<>();
    stats
        .heldBackFor()
        .ifPresent(time -> lines.add("%-19s %s".formatted("heldBackFor", HumanText.age(time))));
    if (!Set.of(Message.DEFAULT_PRIORITY).containsAll(stats.readyByPriority().keySet())) {
      stats
          .readyByPriority()
          .forEach(
              (priority, ready) ->
                  lines.add("%-19s %d ready".formatted("priority " + priority, ready)));
    }
    for (QueueStats.Tenant tenant : stats.largestTenants()) {
      lines.add(
          "%-19s %d ready, %d in flight: %s"
              .formatted(
                  "tenant", tenant.ready(), tenant.inFlight(), HumanText.oneLine(tenant.name())));
    }
    return lines;
  }
}
