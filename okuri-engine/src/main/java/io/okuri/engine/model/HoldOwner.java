package io.okuri.engine.model;

import java.util.Optional;

/**
 * Who made a hold.
 *
 * @param writer as in {@link CommitRecord}
 * @param lease the object, which need not exist, that may keep a claim alive past its window
 */
public record HoldOwner(long writer, Optional<ObjectId> lease) {
  public static HoldOwner of(long writer) {
    return new HoldOwner(writer, Optional.empty());
  }
}
