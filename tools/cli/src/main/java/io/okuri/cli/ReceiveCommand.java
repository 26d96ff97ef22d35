package io.okuri.cli;

import io.okuri.Delivery;
import io.okuri.MessageQueue;
import io.okuri.OkuriException;
import io.okuri.ReceiveOptions;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Claim messages, and print them as JSON Lines.",
      "Each line has id, body (bodyBase64 if it is not UTF-8), attributes, group, attempt, sentAt"
          + " and receipt. A dead letter also has deadLetter, with its source, attempts and error. Each delivery spends an attempt, and a message that is not acked in time is offered again: to look without that, use peek. Finding none is no"
          + " error. Damaged messages are reported and passed over, and the exit code is then 1."
    },
    footer =
        """

        Examples:
          okuri receive jobs --wait 20s
          okuri receive jobs --all --ack > jobs.jsonl""")
final class ReceiveCommand extends QueueAction {
  @Mixin Limit limit = new Limit();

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
  public void run(Context context) {
    long max = limit.messages();
    ReceiveOptions terms = terms();
    MessageQueue queue = context.queue(name);
    JsonWriter json = new JsonWriter(context.out());
    try (Claims claims = claims(queue, terms, max, context.shell());
        Progress progress = context.progress("received")) {
      long printed = 0;
      boolean lockedGroups = false;
      while (printed < max) {
        List<Delivery> batch =
            claims.next((int) Math.min(max - printed, ReceiveOptions.MAX_MESSAGES));
        if (batch.isEmpty()) {
          break;
        }
        try {
          batch.forEach(json::message);
          context.out().flush();
        } catch (Failure unwritten) {
          throw giveBack(queue, batch, unwritten);
        }
        claims.printed(batch);
        lockedGroups = !ack && batch.get(0).sequence().isPresent();
        printed += batch.size();
        progress.reached(printed);
      }
      if (printed == 0 && context.shell().terminal()) {
        context.shell().tell(whyNothing(queue));
      } else if (lockedGroups && limit.all) {
        tellOfThoseBehind(queue, context.shell());
      }
    }
  }

  private ReceiveOptions terms() {
    ReceiveOptions terms = ReceiveOptions.upTo(1).withWait(wait);
    return visibility == null ? terms : terms.withVisibility(visibility);
  }

  private Claims claims(MessageQueue queue, ReceiveOptions terms, long wanted, Shell shell) {
    if (ack) {
      return new AckingClaims(queue, terms);
    }
    return limit.all || (wanted > 1 && wait.isZero())
        ? new SinglePassClaims(queue, terms, shell)
        : max -> queue.receive(Claims.upTo(max, terms));
  }

  private static Failure giveBack(MessageQueue queue, List<Delivery> batch, Failure unwritten) {
    String kept =
        "The last batch (" + Words.count(batch.size(), "message") + ") stays in the queue";
    try {
      queue.releaseAll(Claims.receipts(batch));
      return unwritten.and(kept);
    } catch (OkuriException e) {
      return unwritten.and(kept + ", hidden until its visibility timeout");
    }
  }

  private static void tellOfThoseBehind(MessageQueue queue, Shell shell) {
    long ready = queue.stats().ready();
    if (ready > 0) {
      shell.tell(
          "left %s in the queue, since a FIFO group gives no more until what it gave is acked. Use --ack, or 'okuri peek'"
              .formatted(Words.count(ready, "ready message")));
    }
  }

  private String whyNothing(MessageQueue queue) {
    return queue.admin().settings().paused()
        ? "the queue is paused. Start it again with 'okuri resume " + name + "'"
        : "no message can be delivered now. For the reason, see 'okuri status " + name + "'";
  }
}
