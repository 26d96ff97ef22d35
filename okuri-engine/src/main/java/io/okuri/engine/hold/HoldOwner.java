package io.okuri.engine.hold;

import io.okuri.engine.value.ObjectId;
import java.util.Optional;

/**
 * Who made a hold.
 *
 * @param writer as in {@link io.okuri.engine.manifest.CommitRecord}. For a claim made through a
 *     coordinator, that plus the number of the node's connection, so that the node can find the
 *     claims it never heard of
 * @param lease the object, which need not exist, that may keep a claim alive past its window
 */
public record HoldOwner(long writer, Optional<ObjectId> lease) {
  private static final long CONNECTIONS = 1L << 24;

  /** Whether holds that name {@code holder} were made for the node that is this writer. */
  public static boolean isOfWriter(long holder, long writer) {
    return Long.compareUnsigned(holder - writer, CONNECTIONS) < 0;
  }

  public static HoldOwner of(long writer) {
    return new HoldOwner(writer, Optional.empty());
  }
}
