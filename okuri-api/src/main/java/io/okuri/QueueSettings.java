package io.okuri;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The settings that a queue has. An immutable value. */
public final class QueueSettings {
  /** The longest visibility timeout, and the longest extension of one. */
  public static final Duration MAX_VISIBILITY = Duration.ofDays(7);

  /** The longest delay: about ten years. */
  public static final Duration MAX_DELAY = Duration.ofDays(3660);

  /** The most shards that a queue may have. */
  public static final int MAX_SHARDS = 64;

  /** Never changed once this holds it, and the final field publishes it safely. */
  private final SettingValues values;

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
    values = new SettingValues(deadLetterQueue);
    values.fifo = fifo;
    values.shards = shards;
    values.visibility = visibility;
    values.maxAttempts = maxAttempts;
    values.dedupWindow = dedupWindow;
    values.delay = delay;
    values.tags.putAll(tags);
    values.paused = paused;
  }

  private QueueSettings(SettingValues values) {
    this.values = values;
  }

  /** These settings, paused or not. {@link QueueOptions#applyTo} changes the others. */
  @Internal
  public QueueSettings withPaused(boolean paused) {
    return with(v -> v.paused = paused);
  }

  /** These settings, as a queue of another {@link #format} has them. */
  @Internal
  public QueueSettings withFormat(int format) {
    return with(v -> v.format = format);
  }

  /** See {@link QueueOptions#withFifo}. */
  public boolean fifo() {
    return values.fifo;
  }

  /** See {@link QueueOptions#withShards}. */
  public int shards() {
    return values.shards;
  }

  /** See {@link QueueOptions#withVisibility}. */
  public Duration visibility() {
    return values.visibility;
  }

  /** See {@link QueueOptions#withMaxAttempts}. Empty if there is no limit. */
  public OptionalInt maxAttempts() {
    return values.maxAttempts;
  }

  /** See {@link QueueOptions#withDeadLetterQueue}. */
  public QueueName deadLetterQueue() {
    return values.deadLetterQueue;
  }

  /** See {@link QueueOptions#withDedupWindow}. */
  public Duration dedupWindow() {
    return values.dedupWindow;
  }

  /** See {@link QueueOptions#withDelay}. */
  public Duration delay() {
    return values.delay;
  }

  /** The tags, in order of name. */
  public Map<String, String> tags() {
    return Collections.unmodifiableMap(values.tags);
  }

  /** See {@link QueueOptions#withMaxInFlight}. Empty if there is no limit. */
  public OptionalInt maxInFlight() {
    return values.maxInFlight;
  }

  /** See {@link QueueOptions#withMaxInFlightPerTenant}. Empty if there is no limit. */
  public OptionalInt maxInFlightPerTenant() {
    return values.maxInFlightPerTenant;
  }

  /** See {@link QueueOptions#withRate}. Empty if there is no limit. */
  public Optional<Rate> rate() {
    return values.rate;
  }

  /** See {@link QueueOptions#withKeep}. Empty if the queue keeps no records. */
  public Optional<Duration> keep() {
    return values.keep;
  }

  /** See {@link QueueOptions#withExpireAfter}. Empty if there is no default. */
  public Optional<Duration> expireAfter() {
    return values.expireAfter;
  }

  /** See {@link QueueOptions#withDropExpired}. */
  public boolean dropExpired() {
    return values.dropExpired;
  }

  /** Whether deliveries are {@linkplain QueueAdmin#pause stopped}. */
  public boolean paused() {
    return values.paused;
  }

  /** The version of the stored format. See {@link QueueOptions#withFormat}. */
  public int format() {
    return values.format;
  }

  /** Compares every setting but the {@link #format}, which says only how the queue is stored. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof QueueSettings that && values.byName().equals(that.values.byName());
  }

  @Override
  public int hashCode() {
    return values.byName().hashCode();
  }

  @Override
  public String toString() {
    return values.byName().entrySet().stream()
        .map(Object::toString)
        .collect(Collectors.joining(", ", "QueueSettings[", ", format=" + format() + "]"));
  }

  QueueSettings with(Consumer<SettingValues> change) {
    SettingValues copy = values.copy();
    change.accept(copy);
    return new QueueSettings(copy);
  }
}
