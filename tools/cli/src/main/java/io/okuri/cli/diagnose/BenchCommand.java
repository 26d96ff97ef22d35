package io.okuri.cli.diagnose;

import static java.util.stream.Collectors.joining;

import io.okuri.Message;
import io.okuri.OkuriOptions;
import io.okuri.benchmarks.load.Latency;
import io.okuri.benchmarks.load.Ledger;
import io.okuri.benchmarks.load.Outcome;
import io.okuri.benchmarks.load.Prices;
import io.okuri.benchmarks.load.Requests;
import io.okuri.benchmarks.load.Trial;
import io.okuri.benchmarks.load.Workload;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.InterruptOnSignal;
import io.okuri.cli.command.Subcommand;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.ExitCode;
import io.okuri.cli.console.HumanText;
import io.okuri.cli.console.StandardOutput;
import io.okuri.spi.ConditionalObjectStore;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Measure latency, throughput and cost on a store.",
      "Sends and works messages at a steady rate and then flat out, in scratch queues that it"
          + " deletes. A provider bills these requests and bytes like any others."
    },
    optionListHeading = "%n")
public final class BenchCommand implements Subcommand {
  private static final int MAX_RATE = 100_000;
  private static final int MAX_NODES = 64;
  private static final Duration MIN_DURATION = Duration.ofMillis(100);
  private static final Duration MAX_DURATION = Duration.ofMinutes(30);

  @Option(
      names = "--duration",
      paramLabel = "D",
      description = "Measure each run for this long. Default: 10s.")
  Duration duration = Duration.ofSeconds(10);

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Each producer's steady messages a second. Default: 100.")
  Integer rate = 100;

  @Option(names = "--steady-only", description = "Leave out the flat-out run.")
  boolean steadyOnly;

  @Option(names = "--size", paramLabel = "BYTES", description = "Of a body. Default: 1024.")
  Integer size = Workload.BODY_BYTES;

  @Option(names = "--linger", paramLabel = "D", description = "Of a send. Default: 100ms.")
  Duration linger = OkuriOptions.defaults().linger();

  @Option(names = "--shards", paramLabel = "N", description = "Of the queue. Default: 1.")
  Integer shards = 1;

  @Option(names = "--producers", paramLabel = "N", description = "Nodes that send. Default: 1.")
  Integer producers = 1;

  @Option(names = "--consumers", paramLabel = "N", description = "Nodes that work. Default: 1.")
  Integer consumers = 1;

  @Override
  public void run(CommandContext context) {
    checkRange("--rate", rate, 1, MAX_RATE);
    checkRange("--size", size, Ledger.MIN_BYTES, Message.MAX_BODY_BYTES);
    checkRange("--producers", producers, 1, MAX_NODES);
    checkRange("--consumers", consumers, 1, MAX_NODES);
    if (duration.compareTo(MIN_DURATION) < 0 || duration.compareTo(MAX_DURATION) > 0) {
      throw CommandFailure.usage("--duration must be from 100ms to 30m");
    }
    OkuriOptions node = context.withFleetFlags(OkuriOptions.defaults().withLinger(linger));
    Workload steady = shaped(Workload.paced(rate), node);
    Supplier<ConditionalObjectStore> clients = context.clients();
    StandardOutput out = context.out();

    heading(out, "At " + HumanText.count((long) rate * producers, "message") + " a second");
    Outcome paced = measure(steady, clients);
    row(out, "send", percentiles(paced.send()));
    row(out, "to handler", percentiles(paced.delivery()));
    account(out, paced);

    if (!steadyOnly) {
      heading(out, "Flat out");
      Outcome flatOut = measure(shaped(Workload.flatOut(), node), clients);
      double throughput = flatOut.throughput();
      row(
          out,
          "throughput",
          String.format(
              Locale.ROOT,
              "%,.0f messages a second, %,.1f MiB a second",
              throughput,
              throughput * size / (1 << 20)));
      account(out, flatOut);
    }
  }

  private Workload shaped(Workload workload, OkuriOptions node) {
    return workload
        .producers(producers)
        .consumers(consumers)
        .bodyBytes(size)
        .nodes(node)
        .shards(shards)
        .lasting(duration.dividedBy(2), duration);
  }

  private static Outcome measure(Workload workload, Supplier<ConditionalObjectStore> clients) {
    return InterruptOnSignal.run(
        () -> {
          try {
            return Trial.run(workload, clients);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CommandFailure(ExitCode.FAILURE, "interrupted", e);
          } catch (IllegalStateException e) {
            throw new CommandFailure(ExitCode.FAILURE, "the run failed: " + e.getMessage(), e)
                .and("Try 'okuri doctor', or a lower --rate");
          }
        });
  }

  private static void account(StandardOutput out, Outcome outcome) {
    Requests requests = outcome.requests();
    row(
        out,
        "messages",
        "%s sent, none lost, %s"
            .formatted(
                HumanText.number(outcome.sent()), HumanText.count(outcome.repeats(), "repeat")));
    row(
        out,
        "requests",
        "%s, %s, %s, for %s"
            .formatted(
                HumanText.count(requests.puts(), "PUT"),
                HumanText.count(requests.gets(), "GET"),
                HumanText.count(requests.lists(), "LIST"),
                HumanText.count(requests.commits(), "commit")));
    if (outcome.sent() > 0) {
      row(out, "a million", Prices.ALL.stream().map(p -> cost(outcome, p)).collect(joining("; ")));
    }
  }

  private static String cost(Outcome outcome, Prices prices) {
    return String.format(
        Locale.ROOT, "$%,.3f on %s", outcome.dollarsAMillion(prices), prices.provider());
  }

  private static String percentiles(Latency latency) {
    return String.format(
        Locale.ROOT,
        "p50 %,.0f ms, p99 %,.0f ms, longest %,.0f ms",
        latency.millisAt(50),
        latency.millisAt(99),
        latency.millisAt(100));
  }

  private static void heading(StandardOutput out, String text) {
    out.line(text);
    out.flush();
  }

  private static void row(StandardOutput out, String label, String text) {
    out.line("  %-12s%s".formatted(label, text));
  }

  private static void checkRange(String option, int value, int least, int most) {
    if (value < least || value > most) {
      throw CommandFailure.usage(
          "%s must be from %s to %s, not %s"
              .formatted(
                  option,
                  HumanText.number(least),
                  HumanText.number(most),
                  HumanText.number(value)));
    }
  }
}
