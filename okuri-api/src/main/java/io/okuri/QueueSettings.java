package io.okuri;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The settings that a queue has. An immutable value. */
public final class QueueSettings {
  /** The longest visibility timeout, and the longest extension of one. */
  public static final Duration MAX_VISIBILITY = Duration.ofDays(7);

  /** The longest delay: about ten years. */
  public static final Duration MAX_DELAY = Duration.ofDays(3660);

  /** The most shards that a queue may have. */
  public static final int MAX_SHARDS = 64;

  /** Kept private, since a public record could never gain a component. */
  private record Settings(
      boolean fifo,
      int shards,
      Duration visibility,
      OptionalInt maxAttempts,
      QueueName deadLetterQueue,
      Duration dedupWindow,
      Duration delay,
      Map<String, String> tags,
      boolean paused) {}

  private final Settings settings;

  /** For an engine or a test double. Applications call {@link QueueAdmin#settings}. */
  public QueueSettings(
      boolean fifo,
      int shards,
      Duration visibility,
      OptionalInt maxAttempts,
      QueueName deadLetterQueue,
      Duration dedupWindow,
      Duration delay,
      Map<String, String> tags,
      boolean paused) {
    this.settings =
        new Settings(
            fifo,
            shards,
            visibility,
            maxAttempts,
            deadLetterQueue,
            dedupWindow,
            delay,
            Collections.unmodifiableMap(new TreeMap<>(tags)),
            paused);
  }

  /** See {@link QueueOptions#withFifo}. */
  public boolean fifo() {
    return settings.fifo();
  }

  /** See {@link QueueOptions#withShards}. */
  public int shards() {
    return settings.shards();
  }

  /** See {@link QueueOptions#withVisibility}. */
  public Duration visibility() {
    return settings.visibility();
  }

  /** See {@link QueueOptions#withMaxAttempts}. Empty if there is no limit. */
  public OptionalInt maxAttempts() {
    return settings.maxAttempts();
  }

  /** See {@link QueueOptions#withDeadLetterQueue}. */
  public QueueName deadLetterQueue() {
    return settings.deadLetterQueue();
  }

  /** See {@link QueueOptions#withDedupWindow}. */
  public Duration dedupWindow() {
    return settings.dedupWindow();
  }

  /** See {@link QueueOptions#withDelay}. */
  public Duration delay() {
    return settings.delay();
  }

  /** The tags, in order of name. */
  public Map<String, String> tags() {
    return settings.tags();
  }

  /** Whether deliveries are {@linkplain QueueAdmin#pause stopped}. */
  public boolean paused() {
    return settings.paused();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof QueueSettings that && settings.equals(that.settings);
  }

  @Override
  public int hashCode() {
    return settings.hashCode();
  }

  @Override
  public String toString() {
    return "Queue" + settings;
  }
}
