package io.okuri.engine.value;

import io.okuri.QueueSettings;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/**
 * The ids of messages: version 7 UUIDs, which begin with the time of the send. So an extent or a
 * run of records covers a narrow range of them. Six bits tell the shard that a message was sent to.
 */
public final class JobIds {
  /** One more than the latest time that an id can hold. */
  public static final long TIME_LIMIT = 1L << 48;

  private static final int VERSION = 7;
  private static final long SHARD = QueueSettings.MAX_SHARDS - 1;

  private JobIds() {}

  /** Takes the rest of its bits from {@code random}. */
  public static UUID of(Instant now, int shard, UUID random) {
    long time = Math.max(0, Math.min(now.toEpochMilli(), TIME_LIMIT - 1));
    return new UUID(
        (time << 16) | (VERSION << 12) | (random.getMostSignificantBits() & 0xFFF & ~SHARD) | shard,
        (random.getLeastSignificantBits() & (-1L >>> 2)) | Long.MIN_VALUE);
  }

  /** The top 48 bits, which in an id of release 0.1 are random. */
  public static long timeOf(UUID id) {
    return id.getMostSignificantBits() >>> 16;
  }

  public static Optional<Instant> sentAt(UUID id) {
    return id.version() == VERSION
        ? Optional.of(Instant.ofEpochMilli(timeOf(id)))
        : Optional.empty();
  }

  /** Where to look first. A move may have taken the message to any other shard. */
  public static int shardOf(UUID id, int shards) {
    return (int) (id.getMostSignificantBits() & SHARD) % shards;
  }
}
