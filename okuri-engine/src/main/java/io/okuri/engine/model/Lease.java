package io.okuri.engine.model;

import java.time.Instant;

/**
 * A worker's word that it is still working on some claims of one shard.
 *
 * @param serial makes the bytes of each write differ, even under a frozen clock
 */
public record Lease(long serial, TimeWindow live, Positions tokens) {
  /** What an absent or unreadable lease amounts to. */
  public static final Lease NONE = new Lease(0, TimeWindow.NEVER, Positions.NONE);

  public boolean keeps(long token, Instant now) {
    return live.contains(now) && tokens.contains(token);
  }
}
