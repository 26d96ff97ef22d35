package io.okuri.engine.value;

import java.util.UUID;

/**
 * Names an object that a shard uploaded. The epoch fences it against the collector, and the random
 * id is never used twice.
 */
public record ObjectId(Kind kind, long epoch, UUID id) {

  public enum Kind {
    SEGMENT,
    PAGE,
    KEYS,
    LEASE,
    RECORDS,
    RESULTS
  }
}
