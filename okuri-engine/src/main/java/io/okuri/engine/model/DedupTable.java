package io.okuri.engine.model;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * The dedup keys that a shard remembers.
 *
 * @param recent those that ride inside the manifest, oldest first
 * @param runs those that have spilled, oldest first
 */
public record DedupTable(List<DedupEntry> recent, List<DedupRun> runs) {
  public static final DedupTable NONE = new DedupTable(List.of(), List.of());

  public DedupTable {
    recent = List.copyOf(recent);
    runs = List.copyOf(runs);
  }

  /** Without what has expired, or was stamped far ahead of {@code now}. */
  public DedupTable liveAt(Instant now) {
    return new DedupTable(
        recent.stream().filter(seen -> seen.live().contains(now)).toList(),
        runs.stream().filter(run -> run.live().contains(now)).toList());
  }

  public DedupTable plus(Collection<DedupEntry> more) {
    return new DedupTable(Stream.concat(recent.stream(), more.stream()).toList(), runs);
  }

  /**
   * Without the keys that are surely kept for less than {@code time}. A run stays or goes whole.
   */
  public DedupTable withWindowsOfAtLeast(Duration time) {
    long width = TimeWindow.lasting(time, Instant.EPOCH).width();
    return new DedupTable(
        recent.stream().filter(seen -> seen.live().width() >= width).toList(),
        runs.stream().filter(run -> run.live().width() >= width).toList());
  }
}
