package io.okuri.cli.send;

import static java.util.Objects.requireNonNullElse;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.OkuriOptions;
import io.okuri.QueueSettings;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.MessageOptions;
import io.okuri.cli.command.QueueSubcommand;
import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.ExitCode;
import io.okuri.cli.console.HumanText;
import io.okuri.cli.console.ProgressLine;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = {
      "okuri send QUEUE [OPTION...] BODY...",
      "   or: okuri send QUEUE [OPTION...] (--lines | --jsonl | --file) FILE"
    },
    description = {
      "Send messages, and print their ids.",
      "Ids come one a line, in input order, each once its message is durable. A body has 16 MiB at"
          + " most. For any FILE, - is standard input."
    },
    footer =
        """

        Examples:
          okuri send jobs 'resize 1.png' 'resize 2.png' --tenant acme --attr size=large
          okuri send orders paid --group order-17 --dedup payment-4711
          tail -f events.log | okuri send events --lines -""")
public final class SendCommand extends QueueSubcommand {
  @Parameters(
      index = "1..*",
      paramLabel = "BODY",
      description = "One message each. Put -- before any that start with a dash.")
  List<String> bodies = new ArrayList<>();

  @Option(
      names = "--lines",
      paramLabel = "FILE",
      description = "One message for each line that is not blank.")
  @Nullable String lines;

  @Option(
      names = "--jsonl",
      paramLabel = "FILE",
      description =
          "One message for each line of JSON: an object with body or bodyBase64, and optionally"
              + " attributes, group, tenant, priority, dedupKey, delay, dueAt and expireAfter, which win over the options. The output of peek and receive is accepted.")
  @Nullable String jsonl;

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description = "One message with the file's bytes, whatever they are. Repeatable.")
  List<String> files = new ArrayList<>();

  @Mixin MessageOptions options = new MessageOptions();

  @Option(
      names = "--delay",
      paramLabel = "D",
      description = "Deliver no sooner than this from now.")
  @Nullable Duration delay;

  @Option(
      names = "--at",
      paramLabel = "TIME",
      description = "Deliver no sooner than this time, such as 2030-01-31T09:00:00Z.")
  @Nullable Instant runAt;

  @Option(
      names = "--dedup",
      paramLabel = "KEY",
      description =
          "For a single message: store it only if the queue has not seen KEY in its dedup window. A"
              + " repeat prints the first message's id, and is counted on standard error.")
  @Nullable String dedupKey;

  @Option(
      names = "--from-line",
      paramLabel = "N",
      description = "Start at line N of --lines or --jsonl, to resume after a failure.")
  @Nullable Long fromLine;

  @Option(
      names = "--linger",
      paramLabel = "D",
      description =
          "How long a message waits for more input to share its write. Longer is cheaper."
              + " Default: 100ms.")
  Duration linger = OkuriOptions.defaults().linger();

  @Override
  public void run(CommandContext context) {
    checkOneSource();
    Message template = template();
    MessageQueue queue = context.queue(name, OkuriOptions.defaults().withLinger(linger));
    QueueSettings settings = queue.admin().settings();
    MessageDefaults defaults =
        new MessageDefaults(template, settings.fifo(), settings.format() >= 2);
    CallerEnvironment caller = context.caller();
    if (jsonl == null) {
      defaults.requireGroup(template);
      send(plainSource(caller, defaults), queue, context);
      return;
    }
    JsonLineFormat format = new JsonLineFormat(defaults);
    send(lineSource(caller, jsonl, format), queue, context);
    format.leftOff().forEach(caller::tell);
  }

  private static void send(MessageSource source, MessageQueue queue, CommandContext context) {
    try (source;
        ProgressLine progress = context.progress("sent")) {
      SendPipeline.SendCounts counts =
          new SendPipeline(source, queue, context.out(), progress).run();
      if (counts.sent() == 0) {
        context.caller().tell("nothing was sent, since the input has no messages");
      } else if (counts.repeats() > 0) {
        context
            .caller()
            .tell(
                "%s among %s: a dedup key that the queue has seen adds nothing, and gives the first id"
                    .formatted(
                        HumanText.count(counts.repeats(), "repeat"),
                        HumanText.count(counts.sent(), "message")));
      }
    }
  }

  private void checkOneSource() {
    long sources =
        Stream.of(!bodies.isEmpty(), lines != null, jsonl != null, !files.isEmpty())
            .filter(given -> given)
            .count();
    if (sources != 1) {
      throw CommandFailure.usage(sources == 0 ? "nothing to send" : "more than one kind of input")
          .and("Pass bodies, --lines, --jsonl or --file; '--lines -' reads standard input");
    }
    if (fromLine != null && (fromLine < 1 || (lines == null && jsonl == null))) {
      throw CommandFailure.usage("--from-line goes with --lines or --jsonl, and counts from 1");
    }
    if (dedupKey != null && bodies.size() + files.size() != 1) {
      throw CommandFailure.usage(
              "--dedup is for a single message, since the rest would be its repeats")
          .and("Give each its own \"dedupKey\" with --jsonl");
    }
  }

  /** A broken limit is an option's fault, so this finds it before any line can take the blame. */
  private Message template() {
    if (delay != null && runAt != null) {
      throw CommandFailure.usage("--delay and --at contradict each other. Pass one of them");
    }
    Message message = options.toMessage("");
    message = dedupKey == null ? message : message.withDedupKey(dedupKey);
    message = delay == null ? message : message.withDelay(delay);
    return runAt == null ? message : message.withRunAt(runAt);
  }

  private MessageSource plainSource(CallerEnvironment caller, MessageDefaults defaults) {
    if (lines != null) {
      return lineSource(caller, lines, new PlainLineFormat(defaults));
    }
    return files.isEmpty()
        ? new ArgumentSource("body", bodies, body -> defaults.applyTo(Message.of(body)))
        : new ArgumentSource("file", files, file -> defaults.applyTo(read(caller, file)));
  }

  private MessageSource lineSource(
      CallerEnvironment caller, String file, LineSource.Format format) {
    return new LineSource(caller.open(file), requireNonNullElse(fromLine, 1L), format);
  }

  private static Message read(CallerEnvironment caller, String file) {
    try (InputStream in = caller.open(file)) {
      // Not readNBytes alone: a FileInputStream's seeks, which a pipe refuses.
      byte[] body = new BufferedInputStream(in).readNBytes(Message.MAX_BODY_BYTES + 1);
      if (body.length > Message.MAX_BODY_BYTES) {
        throw new CommandFailure(
            file + " is over the limit of 16 MiB. Send a reference to it instead");
      }
      return Message.of(body);
    } catch (IOException e) {
      throw new CommandFailure(ExitCode.FAILURE, "cannot read " + file + ": " + e.getMessage(), e);
    }
  }
}
