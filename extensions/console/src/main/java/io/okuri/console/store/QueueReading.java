package io.okuri.console.store;

import io.okuri.QueueRates;
import io.okuri.QueueStats;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The last look at a queue.
 *
 * @param error why it has no stats. A queue with neither has not been read yet
 * @param rates over about the last half minute, from the second look on
 */
public record QueueReading(
    String name,
    Optional<QueueStats> stats,
    Optional<String> error,
    Optional<QueueRates> rates,
    List<Point> history) {

  /** One moment of a chart. A rate is NaN if it is not known. */
  public record Point(Instant at, long ready, long inFlight, double in, double out) {}

  public boolean hasBeenRead() {
    return stats.isPresent() || error.isPresent();
  }

  static QueueReading unread(String name) {
    return new QueueReading(name, Optional.empty(), Optional.empty(), Optional.empty(), List.of());
  }
}
