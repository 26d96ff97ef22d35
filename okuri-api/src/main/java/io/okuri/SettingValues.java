package io.okuri;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * A queue's settings, while they are being changed. Every change starts from {@link #copy}, which
 * takes all fields along, so a new setting cannot be reset by code that does not know of it.
 */
final class SettingValues implements Cloneable {
  boolean fifo;
  int shards;
  Duration visibility = Duration.ZERO;
  OptionalInt maxAttempts = OptionalInt.empty();
  QueueName deadLetterQueue;
  Duration dedupWindow = Duration.ZERO;
  Duration delay = Duration.ZERO;
  Map<String, String> tags = new TreeMap<>();
  boolean paused;
  int format = 1;
  OptionalInt maxInFlight = OptionalInt.empty();
  OptionalInt maxInFlightPerTenant = OptionalInt.empty();
  Optional<Rate> rate = Optional.empty();
  Optional<Duration> keep = Optional.empty();
  Optional<Duration> expireAfter = Optional.empty();
  boolean dropExpired;

  SettingValues(QueueName deadLetterQueue) {
    this.deadLetterQueue = deadLetterQueue;
  }

  SettingValues copy() {
    try {
      SettingValues copy = (SettingValues) clone();
      copy.tags = new TreeMap<>(tags);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  /** All that bears on how the queue behaves, which the format does not. */
  Map<String, Object> byName() {
    Map<String, Object> named = new LinkedHashMap<>();
    named.put("fifo", fifo);
    named.put("shards", shards);
    named.put("visibility", visibility);
    named.put("maxAttempts", maxAttempts);
    named.put("deadLetterQueue", deadLetterQueue);
    named.put("dedupWindow", dedupWindow);
    named.put("delay", delay);
    named.put("tags", tags);
    named.put("paused", paused);
    maxInFlight.ifPresent(max -> named.put("maxInFlight", max));
    maxInFlightPerTenant.ifPresent(max -> named.put("maxInFlightPerTenant", max));
    rate.ifPresent(limit -> named.put("rate", limit));
    keep.ifPresent(time -> named.put("keep", time));
    expireAfter.ifPresent(time -> named.put("expireAfter", time));
    if (dropExpired) {
      named.put("dropExpired", true);
    }
    return named;
  }
}
