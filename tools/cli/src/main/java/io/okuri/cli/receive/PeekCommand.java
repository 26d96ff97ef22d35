package io.okuri.cli.receive;

import io.okuri.MessageFilter;
import io.okuri.MessageQueue;
import io.okuri.MessageState;
import io.okuri.QueuedMessage;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.FilterOptions;
import io.okuri.cli.command.QueueSubcommand;
import io.okuri.cli.console.JsonWriter;
import io.okuri.cli.console.ProgressLine;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    customSynopsis = "okuri peek QUEUE [OPTION...]",
    description = {
      "Print messages without claiming them.",
      "It looks among those that are ready, unless --state says otherwise. With --id it looks in every state, and prints all that it finds.",
      "",
      "The lines are those of receive, with state, dueAt and lastError in place of a receipt. send --jsonl accepts them. To see dead letters, peek at QUEUE-dlq."
    })
public final class PeekCommand extends QueueSubcommand {
  @Mixin LimitOptions limit = new LimitOptions();
  @Mixin FilterOptions options = new FilterOptions();

  @Override
  public void run(CommandContext context) {
    boolean byId = !options.ids().isEmpty();
    long max = byId && limit.max == null ? Long.MAX_VALUE : limit.messages();
    MessageFilter filter =
        options.applyTo(
            byId ? MessageFilter.all() : MessageFilter.all().withStates(MessageState.READY));
    MessageQueue queue = context.queue(name);
    try (ProgressLine progress = context.progress("examined");
        Stream<QueuedMessage> found = queue.peek(filter.withProgress(progress::reached))) {
      found.limit(max).forEachOrdered(new JsonWriter(context.out())::message);
    }
  }
}
