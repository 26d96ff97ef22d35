package io.okuri.cli.receive;

import io.okuri.QueuedMessage;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.QueueSubcommand;
import io.okuri.cli.console.JsonWriter;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    description = {
      "Print ready messages without claiming them.",
      "The lines are those of receive, with no receipt. send --jsonl accepts them. To see why messages failed, peek at QUEUE-dlq."
    })
public final class PeekCommand extends QueueSubcommand {
  @Mixin LimitOptions limit = new LimitOptions();

  @Override
  public void run(CommandContext context) {
    long max = limit.messages();
    try (Stream<QueuedMessage> ready = context.queue(name).peek()) {
      ready.limit(max).forEachOrdered(new JsonWriter(context.out())::message);
    }
  }
}
