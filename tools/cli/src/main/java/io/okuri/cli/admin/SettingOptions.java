package io.okuri.cli.admin;

import io.okuri.Durations;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.Rate;
import io.okuri.cli.command.OptionValues;
import io.okuri.cli.console.CommandFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The settings that both create and configure take. */
final class SettingOptions {
  private static final String UNLIMITED = "unlimited";

  @Option(
      names = "--fifo",
      description =
          "Deliver each group's messages in the order sent, to one holder at a time. Fixed at"
              + " creation.")
  boolean fifo;

  @Option(
      names = "--shards",
      paramLabel = "N",
      description =
          "From 1 to 64. More let more nodes write at once. Fixed at creation. A new queue has 1.")
  @Nullable Integer shards;

  @Option(
      names = "--visibility",
      paramLabel = "D",
      description =
          "How long a received message stays hidden from other receivers. A new queue has 30s.")
  @Nullable Duration visibility;

  @Option(
      names = "--max-attempts",
      paramLabel = "N",
      description =
          "How many deliveries a message gets before it is dead-lettered, or 'unlimited'. A new"
              + " queue has 10.")
  @Nullable String maxAttempts;

  @Option(
      names = "--dead-letter-queue",
      paramLabel = "QUEUE",
      description = "Where dead letters go. A new queue has its own name with -dlq added.")
  @Nullable QueueName deadLetterQueue;

  @Option(
      names = "--dedup-window",
      paramLabel = "D",
      description = "How long a dedup key is remembered, up to 14d. A new queue has 5m.")
  @Nullable Duration dedupWindow;

  @Option(
      names = "--delay",
      paramLabel = "D",
      description = "How long a message with no delay of its own waits. A new queue has 0s.")
  @Nullable Duration delay;

  @Option(
      names = "--max-in-flight",
      paramLabel = "N",
      description =
          "How many messages may be in flight on all nodes together, or 'unlimited', as in a new queue. A limit needs one shard.")
  @Nullable String maxInFlight;

  @Option(
      names = "--max-in-flight-per-tenant",
      paramLabel = "N",
      description = "The same for each tenant. Not for a FIFO queue.")
  @Nullable String maxInFlightPerTenant;

  @Option(
      names = "--rate",
      paramLabel = "N/s",
      description =
          "How many deliveries all nodes together may have: N/s, N/m, N/h, or 'unlimited', as in a new queue.")
  @Nullable String rate;

  @Option(
      names = "--keep",
      paramLabel = "D",
      description =
          "How long a finished job's outcome and result are remembered, or 'none', as in a new queue.")
  @Nullable String keep;

  @Option(
      names = "--expire-after",
      paramLabel = "D",
      description =
          "How long a message with no expiry of its own may wait to start, once it is due. Or 'never', as in a new queue.")
  @Nullable String expireAfter;

  @Option(
      names = "--drop-expired",
      negatable = true,
      description = "Discard expired messages. A new queue dead-letters them.")
  @Nullable Boolean dropExpired;

  @Option(names = "--tag", paramLabel = "K=V", description = "A label of your own. Repeatable.")
  List<String> tags = new ArrayList<>();

  @Option(
      names = "--format",
      paramLabel = "N",
      description =
          "How it is stored: 1, which okuri 0.1 can share, or 2. A new queue has 2, unless every"
              + " other queue in the store has 1. Changed only by 'okuri upgrade'.")
  @Nullable Integer format;

  /** Whether a setting was passed that an existing queue cannot change. */
  boolean asksForFixed() {
    return fifo || shards != null;
  }

  QueueOptions toOptions() {
    QueueOptions options = QueueOptions.none();
    if (fifo) {
      options = options.withFifo(true);
    }
    if (shards != null) {
      options = options.withShards(shards);
    }
    if (visibility != null) {
      options = options.withVisibility(visibility);
    }
    if (maxAttempts != null) {
      options =
          limit("--max-attempts", maxAttempts)
              .map(options::withMaxAttempts)
              .orElse(options.withUnlimitedAttempts());
    }
    if (maxInFlight != null) {
      options =
          limit("--max-in-flight", maxInFlight)
              .map(options::withMaxInFlight)
              .orElse(options.withUnlimitedInFlight());
    }
    if (maxInFlightPerTenant != null) {
      options =
          limit("--max-in-flight-per-tenant", maxInFlightPerTenant)
              .map(options::withMaxInFlightPerTenant)
              .orElse(options.withUnlimitedInFlightPerTenant());
    }
    if (rate != null) {
      options =
          rate.equals(UNLIMITED) ? options.withUnlimitedRate() : options.withRate(Rate.parse(rate));
    }
    if (deadLetterQueue != null) {
      options = options.withDeadLetterQueue(deadLetterQueue.value());
    }
    if (dedupWindow != null) {
      options = options.withDedupWindow(dedupWindow);
    }
    if (delay != null) {
      options = options.withDelay(delay);
    }
    if (keep != null) {
      options = time("--keep", keep, "none").map(options::withKeep).orElse(options.withoutKeep());
    }
    if (expireAfter != null) {
      options =
          time("--expire-after", expireAfter, "never")
              .map(options::withExpireAfter)
              .orElse(options.withoutExpireAfter());
    }
    if (dropExpired != null) {
      options = options.withDropExpired(dropExpired);
    }
    if (format != null) {
      options = options.withFormat(format);
    }
    for (Map.Entry<String, String> tag : OptionValues.pairs("--tag", tags).entrySet()) {
      options = options.withTag(tag.getKey(), tag.getValue());
    }
    return options;
  }

  /** Reads a duration, or gives nothing for the word that turns the setting off. */
  private static Optional<Duration> time(String option, String text, String off) {
    try {
      return text.equals(off) ? Optional.empty() : Optional.of(Durations.parse(text));
    } catch (IllegalArgumentException e) {
      throw CommandFailure.usage(option + ": " + e.getMessage() + ", or as '" + off + "'");
    }
  }

  private static Optional<Integer> limit(String option, String text) {
    if (text.equals(UNLIMITED)) {
      return Optional.empty();
    }
    if (!text.matches("0*[1-9][0-9]{0,8}")) {
      throw CommandFailure.usage(option + " must be a whole number from 1, or 'unlimited'");
    }
    return Optional.of(Integer.parseInt(text));
  }
}
