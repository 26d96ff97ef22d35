package io.okuri.cli.receive;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.MessageQueue;
import io.okuri.Receipt;
import io.okuri.Settlement;
import io.okuri.StaleReceiptException;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.KeptRecords;
import io.okuri.cli.command.QueueSubcommand;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.ExitCode;
import io.okuri.cli.console.HumanText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that settle or extend deliveries, which any process may have received. */
public final class ReceiptCommands {
  private ReceiptCommands() {}

  /** Applies one change to every receipt, and fails if any was stale. */
  abstract static class ReceiptAction extends QueueSubcommand {
    @Parameters(
        index = "1..*",
        arity = "1..*",
        paramLabel = "RECEIPT",
        description =
            "As receive printed it. If one is stale, the others still apply and the exit code is 3.")
    List<Receipt> receipts = new ArrayList<>();

    abstract List<Settlement> apply(MessageQueue queue);

    /** Refuses wrong usage before the store is opened. */
    void checkArguments() {}

    @Override
    public final void run(CommandContext context) {
      checkArguments();
      List<Settlement> results = apply(context.queue(name));
      List<Integer> stale =
          IntStream.rangeClosed(1, results.size())
              .filter(position -> results.get(position - 1) == Settlement.STALE)
              .boxed()
              .toList();
      if (!stale.isEmpty()) {
        throw new CommandFailure(ExitCode.STALE_RECEIPT, describe(stale), null);
      }
    }

    private String describe(List<Integer> stale) {
      if (receipts.size() == 1) {
        return "the receipt is stale: its message was settled, purged or received again."
            + " Only the latest delivery can be settled";
      }
      String positions =
          stale.stream().limit(10).map(p -> "#" + p).collect(Collectors.joining(", "));
      return "%s of %d (%s%s): settled, purged or received again. %s applied"
          .formatted(
              HumanText.count(stale.size(), "stale receipt"),
              receipts.size(),
              positions,
              stale.size() > 10 ? ", ..." : "",
              stale.size() == receipts.size() ? "Nothing was" : "The others were");
    }
  }

  @Command(description = "Remove received messages for good.")
  public static final class Ack extends ReceiptAction {
    @Option(
        names = "--result",
        paramLabel = "TEXT",
        description =
            "For a single receipt: the job's result, which 'okuri job' prints. The queue must keep records.")
    @Nullable String result;

    @Override
    void checkArguments() {
      if (result != null && receipts.size() > 1) {
        throw CommandFailure.usage("--result is for a single receipt. Ack each on its own");
      }
    }

    @Override
    List<Settlement> apply(MessageQueue queue) {
      if (result == null) {
        return queue.ackAll(receipts);
      }
      KeptRecords.requireForResult(queue);
      try {
        queue.ackWithResult(receipts.get(0), result.getBytes(UTF_8));
        return List.of(Settlement.APPLIED);
      } catch (StaleReceiptException e) {
        return List.of(Settlement.STALE);
      }
    }
  }

  @Command(description = "Give received messages back, to be offered again.")
  public static final class Nack extends ReceiptAction {
    @Option(
        names = "--delay",
        paramLabel = "D",
        description = "Offer them after this long. Default: at once.")
    Duration delay = Duration.ZERO;

    @Override
    List<Settlement> apply(MessageQueue queue) {
      return queue.nackAll(receipts, delay);
    }
  }

  @Command(
      description = {"Keep received messages hidden for longer.", "Their receipts stay valid."})
  public static final class Extend extends ReceiptAction {
    @Option(
        names = "--by",
        required = true,
        paramLabel = "D",
        description = "Hide them until this long from now.")
    Duration by = Duration.ZERO;

    @Override
    List<Settlement> apply(MessageQueue queue) {
      return queue.extendAll(receipts, by);
    }
  }
}
