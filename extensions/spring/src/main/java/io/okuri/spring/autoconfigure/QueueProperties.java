package io.okuri.spring.autoconfigure;

import static io.okuri.spring.queue.ConfigurationException.apply;

import io.okuri.QueueOptions;
import io.okuri.Rate;
import java.time.Duration;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationStyle;

/**
 * A queue's settings. One that is unset stays as the queue has it.
 *
 * @param fifo Whether each group's messages are delivered in order. Fixed at creation.
 * @param shards How many manifests share the traffic. Fixed at creation.
 * @param format Version of the stored format. Fixed at creation.
 * @param visibility How soon another node takes over from one that has died.
 * @param maxAttempts Deliveries before a message is dead-lettered, or 'unlimited'.
 * @param deadLetterQueue Where dead letters go.
 * @param dedupWindow How long a dedup key is remembered.
 * @param delay The wait of a message that has no delay of its own.
 * @param maxInFlight Most messages in flight on all nodes together, or 'unlimited'.
 * @param maxInFlightPerTenant The same, for each tenant.
 * @param rate Most deliveries on all nodes together, such as 50/s, or 'unlimited'.
 * @param keep How long a finished job's status and result are kept, or 'none'.
 * @param expireAfter How long a message that is due may wait to start, or 'never'.
 * @param dropExpired Whether expired messages are discarded, and not dead-lettered.
 * @param tags Names and values of your own.
 * @param worker This queue's worker. These go before the annotation's attributes.
 */
record QueueProperties(
    @Nullable Boolean fifo,
    @Nullable Integer shards,
    @Nullable Integer format,
    @Nullable Duration visibility,
    @Nullable String maxAttempts,
    @Nullable String deadLetterQueue,
    @Nullable Duration dedupWindow,
    @Nullable Duration delay,
    @Nullable String maxInFlight,
    @Nullable String maxInFlightPerTenant,
    @Nullable String rate,
    @Nullable String keep,
    @Nullable String expireAfter,
    @Nullable Boolean dropExpired,
    @DefaultValue Map<String, String> tags,
    @DefaultValue WorkerProperties worker) {

  /** Blames a bad value on its property, whose name begins with {@code at}. */
  QueueOptions options(String at) {
    QueueOptions o = QueueOptions.none();
    o = apply(o, at + "fifo", fifo, QueueOptions::withFifo);
    o = apply(o, at + "shards", shards, QueueOptions::withShards);
    o = apply(o, at + "format", format, QueueOptions::withFormat);
    o = apply(o, at + "visibility", visibility, QueueOptions::withVisibility);
    o =
        apply(
            o,
            at + "max-attempts",
            maxAttempts,
            count(QueueOptions::withMaxAttempts, QueueOptions::withUnlimitedAttempts));
    o = apply(o, at + "dead-letter-queue", deadLetterQueue, QueueOptions::withDeadLetterQueue);
    o = apply(o, at + "dedup-window", dedupWindow, QueueOptions::withDedupWindow);
    o = apply(o, at + "delay", delay, QueueOptions::withDelay);
    o =
        apply(
            o,
            at + "max-in-flight",
            maxInFlight,
            count(QueueOptions::withMaxInFlight, QueueOptions::withUnlimitedInFlight));
    o =
        apply(
            o,
            at + "max-in-flight-per-tenant",
            maxInFlightPerTenant,
            count(
                QueueOptions::withMaxInFlightPerTenant,
                QueueOptions::withUnlimitedInFlightPerTenant));
    o =
        apply(
            o,
            at + "rate",
            rate,
            limit(
                (before, text) -> before.withRate(Rate.parse(text)),
                QueueOptions::withUnlimitedRate));
    o =
        apply(
            o, at + "keep", keep, time(QueueOptions::withKeep, "none", QueueOptions::withoutKeep));
    o =
        apply(
            o,
            at + "expire-after",
            expireAfter,
            time(QueueOptions::withExpireAfter, "never", QueueOptions::withoutExpireAfter));
    o = apply(o, at + "drop-expired", dropExpired, QueueOptions::withDropExpired);
    for (Map.Entry<String, String> tag : tags.entrySet()) {
      o =
          apply(
              o,
              at + "tags",
              tag.getValue(),
              (before, value) -> before.withTag(tag.getKey(), value));
    }
    return o;
  }

  private static BiFunction<QueueOptions, String, QueueOptions> count(
      BiFunction<QueueOptions, Integer, QueueOptions> set, UnaryOperator<QueueOptions> lift) {
    return limit((options, text) -> set.apply(options, Integer.valueOf(text)), lift);
  }

  private static BiFunction<QueueOptions, String, QueueOptions> limit(
      BiFunction<QueueOptions, String, QueueOptions> set, UnaryOperator<QueueOptions> lift) {
    return (options, text) ->
        text.strip().equals("unlimited") ? lift.apply(options) : set.apply(options, text.strip());
  }

  private static BiFunction<QueueOptions, String, QueueOptions> time(
      BiFunction<QueueOptions, Duration, QueueOptions> set,
      String off,
      UnaryOperator<QueueOptions> unset) {
    return (options, text) ->
        text.strip().equals(off)
            ? unset.apply(options)
            : set.apply(options, DurationStyle.detectAndParse(text.strip()));
  }
}
