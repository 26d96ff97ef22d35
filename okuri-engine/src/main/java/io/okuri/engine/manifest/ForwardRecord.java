package io.okuri.engine.manifest;

import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.TimeWindow;

/**
 * The last forward of one node that a shard has decided.
 *
 * @param node as a writer in {@link CommitRecord}
 * @param token drawn as it was decided, which places it among the shard's commits
 * @param live how long it is worth keeping
 * @param name what to call the node when telling a person
 * @param outcome what its operations came to, for the node to read
 */
public record ForwardRecord(
    long node, long number, long token, TimeWindow live, String name, Bytes outcome) {
  /** About what it takes in a manifest. */
  int bytes() {
    return 32 + name.length() + outcome.length();
  }
}
