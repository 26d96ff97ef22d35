package io.okuri.gcs;

import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The keys that this store wrote within the last interval. */
final class RecentWrites {
  private final long intervalNanos;

  /** Oldest first. */
  private final Map<String, Long> writtenAtNanos = new LinkedHashMap<>();

  RecentWrites(Duration interval) {
    this.intervalNanos = interval.toNanos();
  }

  synchronized void add(String key) {
    long now = System.nanoTime();
    Iterator<Long> oldest = writtenAtNanos.values().iterator();
    while (oldest.hasNext() && now - oldest.next() >= intervalNanos) {
      oldest.remove();
    }
    writtenAtNanos.remove(key);
    writtenAtNanos.put(key, now);
  }

  /** How long it is until a whole interval has passed for each of these keys. */
  synchronized Duration untilSettled(List<String> keys) {
    long now = System.nanoTime();
    long longest = 0;
    for (String key : keys) {
      Long writtenAt = writtenAtNanos.get(key);
      if (writtenAt != null) {
        longest = Math.max(longest, intervalNanos - (now - writtenAt));
      }
    }
    return Duration.ofNanos(longest);
  }
}
