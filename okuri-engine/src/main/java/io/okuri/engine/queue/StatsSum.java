package io.okuri.engine.queue;

import io.okuri.QueueStats;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Adds up the counts of a queue's shards. */
final class StatsSum {
  private static final int TENANTS = 10;

  private record Load(long ready, long inFlight) {
    Load plus(Load more) {
      return new Load(ready + more.ready, inFlight + more.inFlight);
    }
  }

  private StatsSum() {}

  static QueueStats of(List<QueueStats> parts, long deadLetters) {
    Map<Integer, Long> byPriority = new HashMap<>();
    parts.forEach(
        part ->
            part.readyByPriority()
                .forEach((priority, ready) -> byPriority.merge(priority, ready, Long::sum)));
    QueueStats total =
        new QueueStats(
                parts.stream().mapToLong(QueueStats::ready).sum(),
                parts.stream().mapToLong(QueueStats::inFlight).sum(),
                parts.stream().mapToLong(QueueStats::delayed).sum(),
                deadLetters,
                parts.stream()
                    .flatMap(part -> part.oldestReadyAge().stream())
                    .max(Duration::compareTo))
            .withReadyByPriority(byPriority);
    for (Map.Entry<String, Load> tenant : largestTenants(parts)) {
      total =
          total.withTenant(
              tenant.getKey(), tenant.getValue().ready(), tenant.getValue().inFlight());
    }
    total =
        parts.stream()
            .flatMap(part -> part.heldBackFor().stream())
            .max(Duration::compareTo)
            .map(total::withHeldBackFor)
            .orElse(total);
    return parts.stream()
        .flatMap(part -> part.oldestUnfinishedAge().stream())
        .max(Duration::compareTo)
        .map(total::withOldestUnfinishedAge)
        .orElse(total);
  }

  private static List<Map.Entry<String, Load>> largestTenants(List<QueueStats> parts) {
    Map<String, Load> loads = new TreeMap<>();
    parts.stream()
        .flatMap(part -> part.largestTenants().stream())
        .forEach(
            tenant ->
                loads.merge(
                    tenant.name(), new Load(tenant.ready(), tenant.inFlight()), Load::plus));
    return loads.entrySet().stream()
        .sorted(
            Comparator.comparingLong(
                tenant -> -tenant.getValue().ready() - tenant.getValue().inFlight()))
        .limit(TENANTS)
        .toList();
  }
}
