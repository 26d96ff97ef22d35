package io.okuri.engine.transition;

import io.okuri.engine.model.Digest;
import io.okuri.engine.model.KeyIndex;
import io.okuri.engine.model.SeenKey;
import io.okuri.engine.model.SeenKeys;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * Looks dedup keys up: in the manifest, then in the index of each run, and only then in a block.
 */
final class Dedup {
  private Dedup() {}

  /** Those of {@code keys} that are live. */
  static Map<Digest, SeenKey> find(Set<Digest> keys, Draft draft) {
    Map<Digest, SeenKey> found = new HashMap<>();
    if (keys.isEmpty()) {
      return found;
    }
    SeenKeys seen = draft.keys().liveAt(draft.now());
    seen.recent().stream().filter(k -> keys.contains(k.key())).forEach(k -> found.put(k.key(), k));
    Library.forEach(
        seen.runs(),
        run -> {
          KeyIndex index = draft.library().keyIndex(run);
          Set<KeyIndex.Block> blocks = new LinkedHashSet<>();
          keys.stream()
              .filter(key -> !found.containsKey(key))
              .forEach(key -> blocks.addAll(index.blocksFor(key)));
          Library.forEach(
              blocks,
              block ->
                  draft.library().keyBlock(run, block).stream()
                      .filter(k -> keys.contains(k.key()) && k.live().contains(draft.now()))
                      .forEach(k -> found.putIfAbsent(k.key(), k)));
        });
    return found;
  }
}
