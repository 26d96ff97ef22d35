package io.okuri.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.Subcommand;
import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.ExitCode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/** A tour that runs the real commands, so that what it shows is what a user would type and see. */
@Command(
    description = {
      "Take a short tour, in a scratch store.",
      "Sends, works, retries and dead-letters sample jobs in a temporary directory, which is then removed."
    },
    optionListHeading = "%n")
final class DemoCommand implements Subcommand {
  private static final Pattern RECEIPT = Pattern.compile("\"receipt\":\"([^\"]+)\"");

  /** Fails for a moment on one job, and for good on another. */
  private static final String HANDLER =
      """
      read -r job
      case "$job, $OKURI_ATTEMPT" in
        "email Ada, 1") echo "$job: the mail server is busy" >&2; exit 1 ;;
        bill*) echo "$job: no such customer" >&2; exit 65 ;;
        *) echo "$job: done" >&2; printf "finished on attempt $OKURI_ATTEMPT" ;;
      esac""";

  @Override
  public void run(CommandContext context) {
    if (context.hasStoreOption()) {
      throw CommandFailure.usage("the demo has a scratch store of its own. Leave out --store");
    }
    try {
      Path store = Files.createTempDirectory("okuri-demo-");
      try {
        new Walkthrough(context, store).show();
      } finally {
        remove(store);
      }
    } catch (IOException e) {
      throw new CommandFailure(ExitCode.FAILURE, "cannot use a temporary directory: " + e, e);
    }
  }

  private record Walkthrough(CommandContext context, Path store) {
    void show() {
      say("# A queue is a few objects in a bucket. Here the bucket is " + store);
      run("create", "jobs", "--max-attempts", "3", "--keep", "1h");

      say("\n# Send three jobs. An id is printed once its job is durable.");
      List<String> ids =
          run("send", "jobs", "resize cat.png", "email Ada", "bill Grace").lines().toList();

      say("\n# A receiver takes a job, and dies before it can ack.");
      String lost = receipt(run("receive", "jobs", "--visibility", "250ms"));

      say("\n# Nothing is lost: the claim runs out, and a worker gets that job with the others.");
      say("# It runs a command on each. Exit 0 acks, 65 dead-letters, and any other retries.");
      run(
          "work",
          "jobs",
          "--until-empty",
          "--result",
          "--backoff",
          "100ms",
          "--",
          "sh",
          "-c",
          HANDLER);

      say("\n# Should the first receiver wake up after all, it is told that the job has moved on.");
      expect(ExitCode.STALE_RECEIPT, "ack", "jobs", lost);

      say("\n# Whoever has a job's id can ask for its state, and for what its command printed.");
      run("job", "jobs", ids.get(1));

      say("\n# Two jobs are done, one of them on a retry. The third is a dead letter.");
      run("status", "jobs");
      run("peek", "jobs-dlq");

      say("\n# Once the cause is mended, move it back. This time, take it and ack it by hand.");
      run("redrive", "jobs-dlq");
      run("receive", "jobs", "--ack");
      run("stats", "jobs");

      say("\n# Your turn: the same commands keep their queues in ./.okuri, or in a real bucket");
      say("# with --store s3://bucket/prefix. See 'okuri --help' for the rest.");
    }

    private String run(String... args) {
      return expect(ExitCode.SUCCESS, args);
    }

    private String expect(ExitCode expected, String... args) {
      say("$ okuri " + Stream.of(args).map(Walkthrough::quoted).collect(Collectors.joining(" ")));
      ByteArrayOutputStream screen = new ByteArrayOutputStream();
      CallerEnvironment caller =
          new CallerEnvironment(
              InputStream.nullInputStream(),
              screen,
              new PrintStream(screen, true, UTF_8),
              Map.of("OKURI_STORE", store.toString()),
              store,
              /* terminal= */ false);
      ExitCode actual = Cli.run(caller, List.of(args));
      String shown = screen.toString(UTF_8).stripTrailing();
      say(shown);
      if (actual != expected) {
        throw new CommandFailure(
            "the demo went wrong at 'okuri " + args[0] + "'. See the line above");
      }
      return shown;
    }

    private void say(String text) {
      context.out().line(text);
      context.out().flush();
    }

    private static String quoted(String argument) {
      return argument.contains(" ") ? "'" + argument + "'" : argument;
    }

    private static String receipt(String line) {
      return RECEIPT.matcher(line).results().findFirst().orElseThrow().group(1);
    }
  }

  private static void remove(Path directory) throws IOException {
    try (Stream<Path> tree = Files.walk(directory)) {
      for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
