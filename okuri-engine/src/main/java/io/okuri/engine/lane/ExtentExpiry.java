package io.okuri.engine.lane;

import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.time.Instant;

/**
 * When an extent's messages expire, in clock readings.
 *
 * @param first none expires before this
 * @param byDefault the queue's default, from the commit that added them. An index then need not
 *     repeat it for each
 */
public record ExtentExpiry(long first, TimeWindow byDefault) {
  public static final long NEVER = TimeWindow.LIMIT;
  public static final ExtentExpiry NONE = new ExtentExpiry(NEVER, TimeWindow.NEVER);

  /** For messages that each have their own. */
  public static ExtentExpiry from(long first) {
    return first == NEVER ? NONE : new ExtentExpiry(first, TimeWindow.NEVER);
  }

  public static long after(Duration time, Instant now) {
    return Math.min(now.plus(time).toEpochMilli(), NEVER);
  }

  /** When a message that has no expiry of its own expires. */
  public long ofMessageHiddenIn(TimeWindow hidden) {
    return byDefault.isEmpty()
        ? NEVER
        : Math.min(byDefault.until() + Math.max(0, hidden.until() - byDefault.from()), NEVER);
  }
}
