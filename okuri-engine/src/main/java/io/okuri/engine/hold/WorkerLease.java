package io.okuri.engine.hold;

import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Instant;
import java.util.Map;

/**
 * A worker's word that it is still working on some claims of one shard.
 *
 * @param format the shard's, as the worker knew it. A worker of release 0.1 goes on renewing after
 *     an upgrade though it can no longer ack, so a lease of an older format keeps nothing
 * @param serial makes the bytes of each write differ, even under a frozen clock
 * @param progress of the jobs that have reported any. Format 1 has none
 */
public record WorkerLease(
    int format,
    long serial,
    TimeWindow live,
    Positions tokens,
    Map<ClaimedPosition, Progress> progress) {
  /** What an absent or unreadable lease amounts to. */
  public static final WorkerLease NONE = new WorkerLease(1, 0, TimeWindow.NEVER, Positions.NONE);

  public WorkerLease(int format, long serial, TimeWindow live, Positions tokens) {
    this(format, serial, live, tokens, Map.of());
  }

  public boolean keeps(long token, Instant now, int shardFormat) {
    return format >= shardFormat && lists(token, now);
  }

  private boolean lists(long token, Instant now) {
    return live.contains(now) && tokens.contains(token);
  }
}
