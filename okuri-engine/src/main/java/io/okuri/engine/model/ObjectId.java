package io.okuri.engine.model;

import java.util.UUID;

/**
 * Names an object that a shard uploaded. The epoch fences it against the collector, and the random
 * id is never used twice.
 */
public record ObjectId(Kind kind, long epoch, UUID id) {
  /** The order is part of the stored format. */
  public enum Kind {
    SEGMENT,
    PAGE
  }
}
