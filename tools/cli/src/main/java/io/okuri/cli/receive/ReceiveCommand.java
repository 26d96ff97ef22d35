package io.okuri.cli.receive;

import io.okuri.Delivery;
import io.okuri.MessageQueue;
import io.okuri.OkuriException;
import io.okuri.ReceiveOptions;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.QueueSubcommand;
import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.HumanText;
import io.okuri.cli.console.JsonWriter;
import io.okuri.cli.console.ProgressLine;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Claim messages, and print them as JSON Lines.",
      "Each line has id, body (bodyBase64 if it is not UTF-8), attributes, group, tenant, priority, attempt, sentAt"
          + " and receipt. A dead letter also has deadLetter, with its source, attempts and error. Each delivery spends an attempt, and a message that is not acked in time is offered again: to look without that, use peek. Finding none is no"
          + " error. Damaged messages are reported and passed over, and the exit code is then 1."
    },
    footer =
        """

        Examples:
          okuri receive jobs --wait 20s
          okuri receive jobs --all --ack > jobs.jsonl""")
public final class ReceiveCommand extends QueueSubcommand {
  @Mixin LimitOptions limit = new LimitOptions();

  @Option(
      names = "--wait",
      paramLabel = "D",
      description = "Go on until no message has come for this long. Default: 0.")
  Duration wait = Duration.ZERO;

  @Option(
      names = "--visibility",
      paramLabel = "D",
      description = "Hide them from other receivers for this long. Default: the queue's setting.")
  @Nullable Duration visibility;

  @Option(
      names = "--ack",
      description =
          "Ack each message once it is written and flushed. A pipe can still lose it, if the reader"
              + " dies with lines unread. When that matters, ack after the work instead.")
  boolean ack;

  @Override
  public void run(CommandContext context) {
    long max = limit.messages();
    ReceiveOptions terms = terms();
    MessageQueue queue = context.queue(name);
    JsonWriter json = new JsonWriter(context.out());
    try (ClaimStrategy strategy = strategy(queue, terms, max, context.caller());
        ProgressLine progress = context.progress("received")) {
      long printed = 0;
      boolean lockedGroups = false;
      while (printed < max) {
        List<Delivery> batch =
            strategy.next((int) Math.min(max - printed, ReceiveOptions.MAX_MESSAGES));
        if (batch.isEmpty()) {
          break;
        }
        try {
          batch.forEach(json::message);
          context.out().flush();
        } catch (CommandFailure unwritten) {
          throw giveBack(queue, batch, unwritten);
        }
        strategy.printed(batch);
        lockedGroups = !ack && batch.get(0).sequence().isPresent();
        printed += batch.size();
        progress.reached(printed);
      }
      if (printed == 0 && context.caller().terminal()) {
        context.caller().tell(whyNothing(queue));
      } else if (lockedGroups && limit.all) {
        tellOfThoseBehind(queue, context.caller());
      }
    }
  }

  private ReceiveOptions terms() {
    ReceiveOptions terms = ReceiveOptions.upTo(1).withWait(wait);
    return visibility == null ? terms : terms.withVisibility(visibility);
  }

  private ClaimStrategy strategy(
      MessageQueue queue, ReceiveOptions terms, long wanted, CallerEnvironment caller) {
    if (ack) {
      return new AckingStrategy(queue, terms);
    }
    return limit.all || (wanted > 1 && wait.isZero())
        ? new SinglePassStrategy(queue, terms, caller)
        : max -> queue.receive(ClaimStrategy.upTo(max, terms));
  }

  private static CommandFailure giveBack(
      MessageQueue queue, List<Delivery> batch, CommandFailure unwritten) {
    String kept =
        "The last batch (" + HumanText.count(batch.size(), "message") + ") stays in the queue";
    try {
      queue.releaseAll(ClaimStrategy.receipts(batch));
      return unwritten.and(kept);
    } catch (OkuriException e) {
      return unwritten.and(kept + ", hidden until its visibility timeout");
    }
  }

  private static void tellOfThoseBehind(MessageQueue queue, CallerEnvironment caller) {
    long ready = queue.stats().ready();
    if (ready > 0) {
      caller.tell(
          "left %s in the queue, since a FIFO group gives no more until what it gave is acked. Use --ack, or 'okuri peek'"
              .formatted(HumanText.count(ready, "ready message")));
    }
  }

  private String whyNothing(MessageQueue queue) {
    return queue.admin().settings().paused()
        ? "the queue is paused. Start it again with 'okuri resume " + name + "'"
        : "no message can be delivered now. For the reason, see 'okuri status " + name + "'";
  }
}
