package io.okuri.engine.manifest;

import io.okuri.engine.lane.KeyDigest;
import io.okuri.engine.value.IndexedRun.Block;
import java.util.Arrays;
import java.util.List;

/** The front of a {@link DedupRun}: enough to tell, nearly always, that a key is not in it. */
public final class DedupRunIndex {
  public static final int KEYS_A_BLOCK = 256;

  private final int[] prefixes;
  private final List<Block> blocks;

  /** Takes over the {@linkplain KeyDigest#prefix prefix} of every key, in order. */
  public DedupRunIndex(int[] prefixes, List<Block> blocks) {
    this.prefixes = prefixes;
    this.blocks = List.copyOf(blocks);
  }

  public List<Block> blocks() {
    return blocks;
  }

  /** The blocks that may hold a key: usually none. */
  public List<Block> blocksFor(KeyDigest key) {
    int first = Arrays.binarySearch(prefixes, key.prefix());
    if (first < 0) {
      return List.of();
    }
    int last = first;
    while (first > 0 && prefixes[first - 1] == key.prefix()) {
      first--;
    }
    while (last + 1 < prefixes.length && prefixes[last + 1] == key.prefix()) {
      last++;
    }
    return blocks.subList(first / KEYS_A_BLOCK, last / KEYS_A_BLOCK + 1);
  }
}
