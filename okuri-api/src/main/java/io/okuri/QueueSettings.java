package io.okuri;

import java.time.Duration;

/**
 * The settings that a queue has. {@link QueueOptions} describes each.
 *
 * @param visibility how long a received message stays hidden from other receivers
 * @param paused whether deliveries are stopped
 */
public record QueueSettings(Duration visibility, boolean paused) {
  /** The longest visibility timeout, and the longest extension of one. */
  public static final Duration MAX_VISIBILITY = Duration.ofDays(7);

  /** The longest delay: about ten years. */
  public static final Duration MAX_DELAY = Duration.ofDays(3660);
}
