package io.okuri.cli.admin;

import io.okuri.Okuri;
import io.okuri.QueueName;
import io.okuri.QueueStats;
import io.okuri.StoreException;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.Subcommand;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.JsonWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Count a queue's messages, or see every queue at a glance.",
      "deadLetters counts all that are in its dead-letter queue. The totals count from its creation or"
          + " upgrade, and need format 2. --all and --watch add rates, the time left to drain, and the"
          + " least that a month of commits costs at S3's prices."
    })
public final class StatsCommand implements Subcommand {
  private static final Duration SHORTEST_WATCH = Duration.ofMillis(100);
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Parameters(index = "0", arity = "0..1", paramLabel = "QUEUE", description = "The queue's name.")
  @Nullable QueueName name;

  @Option(names = "--all", description = "Every queue. It reads twice, two seconds apart.")
  boolean all;

  @Option(
      names = "--watch",
      paramLabel = "D",
      description = "Print again after each D, until stopped.")
  @Nullable Duration watch;

  @Option(names = "--json", description = "Print one JSON object for each queue.")
  boolean json;

  @Override
  public void run(CommandContext context) {
    QueueName one = name;
    if (all == (one != null)) {
      throw CommandFailure.usage("stats needs either a QUEUE or --all");
    } else if (watch != null && watch.compareTo(SHORTEST_WATCH) < 0) {
      throw CommandFailure.usage("--watch must be 100ms or more");
    } else if (one != null && watch == null) {
      printCounts(context, context.queue(one).stats());
      return;
    }
    Okuri node = context.open();
    if (one != null) {
      context.existing(one);
    }
    QueueSampler sampler = new QueueSampler(queue -> node.queue(queue.value()));
    Supplier<List<QueueReading>> read =
        () -> sampler.read(one == null ? node.queues() : List.of(one));
    if (watch == null) {
      printOnce(context, read);
    } else {
      keepPrinting(context, read, watch);
    }
  }

  private void printCounts(CommandContext context, QueueStats stats) {
    stats
        .deadLettersError()
        .ifPresent(
            error -> context.caller().tell("warning: cannot count the dead letters: " + error));
    if (json) {
      new JsonWriter(context.out()).line(StatsFigures.json(stats));
    } else {
      StatsFigures.lines(stats).forEach(context.out()::line);
    }
  }

  private void printOnce(CommandContext context, Supplier<List<QueueReading>> read) {
    if (!read.get().isEmpty()) {
      QueueSampler.pause(QueueSampler.INTERVAL);
    }
    List<QueueReading> readings = read.get();
    print(context, readings);
    readings.forEach(QueueReading::orThrow);
  }

  private void keepPrinting(
      CommandContext context, Supplier<List<QueueReading>> read, Duration interval) {
    CountDownLatch stop = new CountDownLatch(1);
    context.onSignal(stop::countDown);
    try {
      do {
        List<QueueReading> readings;
        try {
          readings = read.get();
        } catch (StoreException e) {
          context.caller().tell("warning: cannot list the queues: " + e.getMessage());
          continue;
        }
        if (!json) {
          context
              .out()
              .line(
                  (context.caller().terminal() ? CLEAR_SCREEN : "")
                      + Instant.now().truncatedTo(ChronoUnit.SECONDS));
        }
        print(context, readings);
        context.out().flush();
      } while (!stop.await(interval.toMillis(), TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void print(CommandContext context, List<QueueReading> readings) {
    if (json) {
      readings.forEach(reading -> new JsonWriter(context.out()).line(reading.figures()));
      return;
    }
    List<List<String>> rows =
        Stream.concat(Stream.of(QueueReading.HEADS), readings.stream().map(QueueReading::cells))
            .toList();
    int last = QueueReading.HEADS.size() - 1;
    String format =
        IntStream.range(0, last)
            .mapToObj(
                column ->
                    (column == 0 ? "%-" : "%")
                        + rows.stream()
                            .mapToInt(row -> row.get(column).length())
                            .max()
                            .orElseThrow()
                        + "s")
            .collect(Collectors.joining("  ", "", "  %s"));
    rows.forEach(row -> context.out().line(String.format(format, row.toArray()).stripTrailing()));
  }
}
