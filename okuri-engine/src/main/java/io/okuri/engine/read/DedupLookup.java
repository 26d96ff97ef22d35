package io.okuri.engine.read;

import io.okuri.engine.lane.KeyDigest;
import io.okuri.engine.manifest.DedupEntry;
import io.okuri.engine.manifest.DedupRunIndex;
import io.okuri.engine.manifest.DedupTable;
import io.okuri.engine.value.IndexedRun;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * Looks dedup keys up: in the manifest, then in the index of each run, and only then in a block.
 */
public final class DedupLookup {
  private DedupLookup() {}

  /** Those of {@code keys} that are live. */
  public static Map<KeyDigest, DedupEntry> find(
      Set<KeyDigest> keys, DedupTable table, Instant now, LoadedObjectReader reader) {
    Map<KeyDigest, DedupEntry> found = new HashMap<>();
    if (keys.isEmpty()) {
      return found;
    }
    DedupTable seen = table.liveAt(now);
    seen.recent().stream().filter(k -> keys.contains(k.key())).forEach(k -> found.put(k.key(), k));
    LoadedObjectReader.forEach(
        seen.runs(),
        run -> {
          DedupRunIndex index = reader.keyIndex(run);
          Set<IndexedRun.Block> blocks = new LinkedHashSet<>();
          keys.stream()
              .filter(key -> !found.containsKey(key))
              .forEach(key -> blocks.addAll(index.blocksFor(key)));
          LoadedObjectReader.forEach(
              blocks,
              block ->
                  reader.keyBlock(run, block).stream()
                      .filter(k -> keys.contains(k.key()) && k.live().contains(now))
                      .forEach(k -> found.putIfAbsent(k.key(), k)));
        });
    return found;
  }
}
