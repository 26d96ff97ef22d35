package io.okuri.engine.model;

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
public record SeenKeys(List<SeenKey> recent, List<KeyRun> runs) {
  public static final SeenKeys NONE = new SeenKeys(List.of(), List.of());

  public SeenKeys {
    recent = List.copyOf(recent);
    runs = List.copyOf(runs);
  }

  /** Without what has expired, or was stamped far ahead of {@code now}. */
  public SeenKeys liveAt(Instant now) {
    return new SeenKeys(
        recent.stream().filter(seen -> seen.live().contains(now)).toList(),
        runs.stream().filter(run -> run.live().contains(now)).toList());
  }

  public SeenKeys plus(Collection<SeenKey> more) {
    return new SeenKeys(Stream.concat(recent.stream(), more.stream()).toList(), runs);
  }
}
