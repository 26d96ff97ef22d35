package io.okuri.cli;

import static java.util.Objects.requireNonNullElse;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.OkuriOptions;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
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
          okuri send jobs 'resize 1.png' 'resize 2.png' --attr tenant=acme
          tail -f events.log | okuri send events --lines -""")
final class SendCommand extends QueueAction {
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
              + " attributes. The output of peek and receive is accepted.")
  @Nullable String jsonl;

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description = "One message with the file's bytes, whatever they are. Repeatable.")
  List<String> files = new ArrayList<>();

  @Option(
      names = "--attr",
      paramLabel = "K=V",
      description = "An attribute for every message. Repeatable.")
  List<String> attrs = new ArrayList<>();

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
  public void run(Context context) {
    checkOneSource();
    OkuriOptions options = OkuriOptions.defaults().withLinger(linger);
    try (Source source = source(context.shell(), attributes());
        Progress progress = context.progress("sent")) {
      MessageQueue queue = context.queue(name, options);
      if (new SendPipeline(source, queue, context.out(), progress).run() == 0) {
        context.shell().tell("nothing was sent, since the input has no messages");
      }
    }
  }

  private void checkOneSource() {
    long sources =
        Stream.of(!bodies.isEmpty(), lines != null, jsonl != null, !files.isEmpty())
            .filter(given -> given)
            .count();
    if (sources != 1) {
      throw Failure.usage(sources == 0 ? "nothing to send" : "more than one kind of input")
          .and("Pass bodies, --lines, --jsonl or --file; '--lines -' reads standard input");
    }
    if (fromLine != null && (fromLine < 1 || (lines == null && jsonl == null))) {
      throw Failure.usage("--from-line goes with --lines or --jsonl, and counts from 1");
    }
  }

  private Source source(Shell shell, Map<String, String> attributes) {
    long first = requireNonNullElse(fromLine, 1L);
    if (lines != null) {
      return new LineSource(shell.open(lines), first, new PlainFormat(attributes));
    }
    if (jsonl != null) {
      return new LineSource(shell.open(jsonl), first, new JsonFormat(attributes));
    }
    return files.isEmpty()
        ? new ListSource("body", bodies, body -> Message.of(body).withAttributes(attributes))
        : new ListSource("file", files, file -> read(shell, file).withAttributes(attributes));
  }

  private Map<String, String> attributes() {
    Map<String, String> attributes = new HashMap<>();
    for (String attr : attrs) {
      String[] halves = attr.split("=", 2);
      if (halves.length < 2) {
        throw Failure.usage("an --attr has no '='. Write it like --attr tenant=acme");
      }
      attributes.put(halves[0], halves[1]);
    }
    // A broken limit is the option's fault, so find it before any line can take the blame.
    return Message.of("").withAttributes(attributes).attributes();
  }

  private static Message read(Shell shell, String file) {
    try (InputStream in = shell.open(file)) {
      // Not readNBytes alone: a FileInputStream's seeks, which a pipe refuses.
      byte[] body = new BufferedInputStream(in).readNBytes(Message.MAX_BODY_BYTES + 1);
      if (body.length > Message.MAX_BODY_BYTES) {
        throw new Failure(file + " is over the limit of 16 MiB. Send a reference to it instead");
      }
      return Message.of(body);
    } catch (IOException e) {
      throw new Failure(ExitCode.FAILURE, "cannot read " + file + ": " + e.getMessage(), e);
    }
  }
}
