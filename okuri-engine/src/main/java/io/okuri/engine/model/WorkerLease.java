package io.okuri.engine.model;

import java.time.Instant;

/**
 * A worker's word that it is still working on some claims of one shard.
 *
 * @param format the shard's, as the worker knew it. A worker of release 0.1 goes on renewing after
 *     an upgrade though it can no longer ack, so a lease of an older format keeps nothing
 * @param serial makes the bytes of each write differ, even under a frozen clock
 */
public record WorkerLease(int format, long serial, TimeWindow live, Positions tokens) {
  /** What an absent or unreadable lease amounts to. */
  public static final WorkerLease NONE = new WorkerLease(1, 0, TimeWindow.NEVER, Positions.NONE);

  public boolean keeps(long token, Instant now, int shardFormat) {
    return format >= shardFormat && lists(token, now);
  }

  private boolean lists(long token, Instant now) {
    return live.contains(now) && tokens.contains(token);
  }
}
