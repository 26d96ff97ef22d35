package io.okuri.conformance;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The latest requests for each key, kept to explain a failure. Thread-safe. */
final class RequestTrace {
  private static final int SHOWN = 24;

  private record Entry(long began, long ended, String client, String exchange) {}

  private final long origin = System.nanoTime();
  private final Map<String, Deque<Entry>> byKey = new HashMap<>();
  private long lastReply = origin;

  /**
   * Records a request that has just ended, unless it only repeats its client's last for the key.
   */
  synchronized void add(String key, long began, String client, String exchange) {
    lastReply = System.nanoTime();
    Deque<Entry> newestFirst = byKey.computeIfAbsent(key, unseen -> new ArrayDeque<>());
    Optional<Entry> previous =
        newestFirst.stream().filter(entry -> entry.client().equals(client)).findFirst();
    if (previous.isEmpty() || !previous.get().exchange().equals(exchange)) {
      newestFirst.addFirst(new Entry(began, lastReply, client, exchange));
    }
    if (newestFirst.size() > SHOWN) {
      newestFirst.removeLast();
    }
  }

  /** How long it is since any request ended. */
  synchronized Duration silence() {
    return Duration.ofNanos(System.nanoTime() - lastReply);
  }

  synchronized List<String> about(String key) {
    return lines(byKey.getOrDefault(key, new ArrayDeque<>()).stream());
  }

  synchronized List<String> latest() {
    return lines(
        byKey.values().stream()
            .flatMap(Deque::stream)
            .distinct()
            .sorted(Comparator.comparingLong(Entry::ended).reversed())
            .limit(SHOWN));
  }

  private List<String> lines(Stream<Entry> entries) {
    return entries.sorted(Comparator.comparingLong(Entry::began)).map(this::line).toList();
  }

  private String line(Entry entry) {
    return String.format(
        Locale.ROOT,
        "%.1f-%.1f ms, %s: %s",
        (entry.began() - origin) / 1e6,
        (entry.ended() - origin) / 1e6,
        entry.client(),
        entry.exchange());
  }
}
