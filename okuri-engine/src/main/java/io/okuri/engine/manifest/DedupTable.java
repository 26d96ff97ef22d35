package io.okuri.engine.manifest;

import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The dedup keys that a shard remembers.
 *
 * @param recent those that ride inside the manifest, oldest first
 * @param runs those that have spilled, oldest first
 */
public record DedupTable(List<DedupEntry> recent, List<DedupRun> runs) {
  /** How long a target remembers that a moved message has arrived. */
  public static final Duration MOVE_WINDOW = Duration.ofDays(1);

  public static final DedupTable NONE = new DedupTable(List.of(), List.of());

  public DedupTable {
    recent = List.copyOf(recent);
    runs = List.copyOf(runs);
  }

  /** Without what has expired, or was stamped far ahead of {@code now}. */
  public DedupTable liveAt(Instant now) {
    return where(live -> live.contains(now));
  }

  public DedupTable plus(Collection<DedupEntry> more) {
    return new DedupTable(Stream.concat(recent.stream(), more.stream()).toList(), runs);
  }

  /** Whether a key, or some key of a run, is kept as long as a move's is. */
  public static boolean mayBeOfMove(TimeWindow live) {
    return live.width() >= TimeWindow.lasting(MOVE_WINDOW, Instant.EPOCH).width();
  }

  /** The keys, and the whole runs, whose windows pass a test. */
  public DedupTable where(Predicate<TimeWindow> live) {
    return new DedupTable(
        recent.stream().filter(seen -> live.test(seen.live())).toList(),
        runs.stream().filter(run -> live.test(run.live())).toList());
  }
}
