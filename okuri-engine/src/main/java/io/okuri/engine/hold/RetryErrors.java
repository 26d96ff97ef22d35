package io.okuri.engine.hold;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.engine.value.Positions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Why the last attempts of unsettled messages failed, oldest first. They are kept apart from the
 * holds, so that a storm of different errors can neither split those nor take their room.
 */
public record RetryErrors(List<Entry> entries) {
  public static final RetryErrors NONE = new RetryErrors(List.of());

  /** Messages of one lane that failed alike. */
  public record Entry(long lane, Positions positions, String error) {
    private long bytes() {
      return 8L + error.getBytes(UTF_8).length + 4L * positions.rangeCount();
    }
  }

  public RetryErrors {
    entries = entries.stream().filter(entry -> !entry.positions().isEmpty()).toList();
  }

  public Optional<String> at(long lane, long position) {
    return entries.stream()
        .filter(entry -> entry.lane() == lane && entry.positions().contains(position))
        .map(Entry::error)
        .findAny();
  }

  /** With a new failure, and without the oldest if they do not all fit. */
  public RetryErrors plus(long lane, Positions failed, String error, int maxBytes) {
    Deque<Entry> all = new ArrayDeque<>();
    Positions alike = failed;
    for (Entry entry : entries) {
      if (entry.lane() != lane) {
        all.add(entry);
      } else if (entry.error().equals(error)) {
        alike = alike.plus(entry.positions());
      } else {
        all.add(new Entry(lane, entry.positions().minus(failed), entry.error()));
      }
    }
    all.add(new Entry(lane, alike, error));
    for (long bytes = all.stream().mapToLong(Entry::bytes).sum(); bytes > maxBytes; ) {
      bytes -= all.remove().bytes();
    }
    return new RetryErrors(List.copyOf(all));
  }

  /** Without the messages that have been settled or relocated. */
  public RetryErrors within(Map<Long, Positions> unsettledByLane) {
    return new RetryErrors(
        entries.stream()
            .map(
                entry ->
                    new Entry(
                        entry.lane(),
                        entry
                            .positions()
                            .intersect(unsettledByLane.getOrDefault(entry.lane(), Positions.NONE)),
                        entry.error()))
            .toList());
  }
}
