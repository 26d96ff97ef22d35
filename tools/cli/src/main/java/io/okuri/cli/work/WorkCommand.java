package io.okuri.cli.work;

import static java.util.Objects.requireNonNullElse;

import io.okuri.Durations;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.QueueName;
import io.okuri.RetryLaterException;
import io.okuri.Worker;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.KeptRecords;
import io.okuri.cli.command.OptionValues;
import io.okuri.cli.command.Subcommand;
import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = "okuri work QUEUE [OPTION...] -- COMMAND...",
    description = {
      "Run a command for each message.",
      "The body is on its standard input, and OKURI_MESSAGE_ID, OKURI_ATTEMPT, OKURI_LAST_ATTEMPT, OKURI_GROUP, OKURI_TENANT,"
          + " OKURI_PRIORITY, OKURI_QUEUE, OKURI_SCHEDULE, OKURI_SCHEDULED_FOR and OKURI_ATTRIBUTES (JSON) are set. Exit 0 acks the message, 65 dead-letters it, and any"
          + " other retries it. A dead letter keeps the exit code and the end of standard error.",
      "",
      "A message stays hidden for as long as its command runs. Cancelling its job ends the command. SIGTERM or Ctrl-C stops the worker"
          + " gracefully. A command that cannot start, or whose output cannot be written, ends the"
          + " worker and spends no attempt."
    },
    footer =
        """

        Examples:
          okuri work jobs --concurrency 8 --timeout 5m -- ./resize.py --fast
          okuri work urgent:3,bulk:1 --concurrency 8 -- ./resize.py
          okuri work jobs --until-empty -- sh -c 'cat > "$OKURI_MESSAGE_ID.txt"'""")
public final class WorkCommand implements Subcommand {
  private static final Duration MAX_TIMEOUT = Duration.ofDays(30);
  private static final Duration LONGEST_RUN = Duration.ofDays(365);
  private static final Duration DEFAULT_MAX_BACKOFF = Duration.ofMinutes(15);
  private static final Duration DEFAULT_BACKOFF = Duration.ofSeconds(1);

  @Parameters(
      index = "0",
      paramLabel = "QUEUE",
      description =
          "The queue's name. Several, as in urgent:3,bulk:1, share the concurrency by their weights.")
  String queues = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "COMMAND",
      description = "A program and its arguments. No shell reads them.")
  List<String> command = new ArrayList<>();

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      description = "How many commands may run at once. Default: 1.")
  Integer concurrency = 1;

  @Option(
      names = "--timeout",
      paramLabel = "D",
      description =
          "End a command and its descendants after this long, as a failed attempt. Default: 12h.")
  Duration timeout = Duration.ofHours(12);

  @Option(
      names = "--result",
      description =
          "Store each command's standard output, up to 16 MiB, as its job's result. The queue must keep records.")
  boolean result;

  @Option(
      names = "--until-empty",
      description = "Stop once nothing is ready, in flight or delayed.")
  boolean untilEmpty;

  @Option(
      names = "--backoff",
      paramLabel = "D",
      description =
          "The wait before a first retry. It doubles each time, less a random part of up to half."
              + " Default: 1s.")
  @Nullable Duration backoff;

  @Option(
      names = "--max-backoff",
      paramLabel = "D",
      description = "The longest wait before a retry. Default: 15m.")
  @Nullable Duration maxBackoff;

  @Option(
      names = "--hold-back",
      paramLabel = "D",
      description =
          "Exit 75 holds the whole queue back for this long, as after a 429, and spends no attempt.")
  @Nullable Duration holdBack;

  @Option(
      names = "--shutdown-timeout",
      paramLabel = "D",
      description = "How long a stop waits for running commands before it ends them. Default: 25s.")
  Duration shutdownTimeout = Duration.ofSeconds(25);

  @Override
  public void run(CommandContext context) {
    if (timeout.isZero() || timeout.compareTo(MAX_TIMEOUT) > 0) {
      throw CommandFailure.usage("--timeout must be from 1ms to " + Durations.format(MAX_TIMEOUT));
    }
    Map<String, Integer> weights = OptionValues.weights(queues);
    Optional<RetryLaterException> onTemporaryFailure =
        Optional.ofNullable(holdBack).map(RetryLaterException::forWholeQueue);
    CallerEnvironment caller = context.caller();
    JobProgram program = JobProgram.find(command, caller.directory());
    Okuri okuri = context.open();
    for (String name : weights.keySet()) {
      MessageQueue queue = context.existing(new QueueName(name));
      if (result) {
        KeptRecords.requireForResult(queue);
      }
    }
    CompletableFuture<Void> stop = new CompletableFuture<>();
    try (ProgramHandler handler =
        new ProgramHandler(
            program, timeout, result, onTemporaryFailure, caller, stop, Thread::new)) {
      Worker.Builder builder =
          configure(okuri.worker(weights, handler).executor(handler.threads()));
      context.onSignal(() -> stop.complete(null));
      if (caller.terminal()) {
        caller.tell("working on " + String.join(", ", weights.keySet()) + ". Ctrl-C stops");
      }
      if (ProcessHandle.current().pid() == 1) {
        caller.tell(
            "warning: okuri is process 1 and cannot reap orphans, so what a command leaves behind"
                + " stays as a zombie. Run it under an init, such as tini or 'docker run --init'");
      }
      Worker worker = builder.start();
      CompletableFuture.anyOf(stop, worker.stopped()).join();
      worker.stop();
      if (stop.isDone() && !handler.isInTrouble()) {
        handler.tellWhileStopping(
            "stopping. Running commands have " + Durations.format(shutdownTimeout) + " to finish");
      }
      worker.close();
    }
  }

  private Worker.Builder configure(Worker.Builder builder) {
    // Whichever of the two was left out makes way for the other.
    Duration cap =
        requireNonNullElse(
            maxBackoff,
            Collections.max(
                List.of(DEFAULT_MAX_BACKOFF, requireNonNullElse(backoff, DEFAULT_BACKOFF))));
    Duration first = requireNonNullElse(backoff, Collections.min(List.of(DEFAULT_BACKOFF, cap)));
    builder
        .concurrency(concurrency)
        .backoff(first, cap)
        .shutdownTimeout(shutdownTimeout)
        // The handler keeps the timeout, so that a command is gone before its retry can start, and
        // the wait for a stalled reader does not count.
        .maxRunTime(LONGEST_RUN);
    return untilEmpty ? builder.untilEmpty() : builder;
  }
}
