package io.okuri.cli;

import io.okuri.QueuedMessage;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    description = {
      "Print ready messages without claiming them.",
      "The lines are those of receive, with no receipt. send --jsonl accepts them. To see why messages failed, peek at QUEUE-dlq."
    })
final class PeekCommand extends QueueAction {
  @Mixin Limit limit = new Limit();

  @Override
  public void run(Context context) {
    long max = limit.messages();
    try (Stream<QueuedMessage> ready = context.queue(name).peek()) {
      ready.limit(max).forEachOrdered(new JsonWriter(context.out())::message);
    }
  }
}
