package io.okuri;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * The settings that a queue has. {@link QueueOptions} describes each.
 *
 * @param maxAttempts empty if there is no limit
 * @param tags in order of name
 * @param paused whether deliveries are stopped
 */
public record QueueSettings(
    boolean fifo,
    int shards,
    Duration visibility,
    OptionalInt maxAttempts,
    QueueName deadLetterQueue,
    Duration dedupWindow,
    Duration delay,
    Map<String, String> tags,
    boolean paused) {
  /** The longest visibility timeout, and the longest extension of one. */
  public static final Duration MAX_VISIBILITY = Duration.ofDays(7);

  /** The longest delay: about ten years. */
  public static final Duration MAX_DELAY = Duration.ofDays(3660);

  /** The most shards that a queue may have. */
  public static final int MAX_SHARDS = 64;

  /** Copies the tags. */
  public QueueSettings {
    tags = Collections.unmodifiableMap(new TreeMap<>(tags));
  }
}
