package io.okuri.cli.admin;

import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.cli.command.OptionValues;
import io.okuri.cli.console.CommandFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The settings that both create and configure take. */
final class SettingOptions {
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
      options = withAttempts(options, maxAttempts);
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
    if (format != null) {
      options = options.withFormat(format);
    }
    for (Map.Entry<String, String> tag : OptionValues.pairs("--tag", tags).entrySet()) {
      options = options.withTag(tag.getKey(), tag.getValue());
    }
    return options;
  }

  private static QueueOptions withAttempts(QueueOptions options, String attempts) {
    if (attempts.equals("unlimited")) {
      return options.withUnlimitedAttempts();
    }
    if (!attempts.matches("0*[1-9][0-9]{0,8}")) {
      throw CommandFailure.usage("--max-attempts must be a whole number from 1, or 'unlimited'");
    }
    return options.withMaxAttempts(Integer.parseInt(attempts));
  }
}
