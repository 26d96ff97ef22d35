package io.okuri.engine.model;

import java.util.Optional;

/**
 * Who made a hold.
 *
 * @param writer as in {@link Commit}
 * @param lease the object, which need not exist, that may keep a claim alive past its window
 */
public record Holder(long writer, Optional<ObjectId> lease) {
  public static Holder of(long writer) {
    return new Holder(writer, Optional.empty());
  }
}
