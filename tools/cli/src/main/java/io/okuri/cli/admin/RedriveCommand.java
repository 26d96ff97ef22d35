package io.okuri.cli.admin;

import static java.util.stream.Collectors.joining;

import io.okuri.QueueAdmin;
import io.okuri.QueueName;
import io.okuri.RedriveOptions;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.QueueSubcommand;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.HumanText;
import io.okuri.cli.console.ProgressLine;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    customSynopsis = "okuri redrive QUEUE [--to DST] [--id ID...] [--rate N]",
    description = {
      "Move dead letters back, or messages to another queue.",
      "QUEUE is a dead-letter queue, whose messages each return to their source, or a queue whose"
          + " own dead letters are fetched. Messages keep their ids, and start with no attempt"
          + " spent. If a redrive is broken off, run it again: each message moves once."
    },
    footer =
        """

        Examples:
          okuri peek jobs-dlq --all
          okuri redrive jobs-dlq --rate 100
          okuri redrive jobs --to jobs-v2""")
public final class RedriveCommand extends QueueSubcommand {
  @Option(
      names = "--to",
      paramLabel = "DST",
      description = "Move QUEUE's ready messages, dead or not, to this queue, which must exist.")
  @Nullable QueueName target;

  @Option(
      names = "--id",
      arity = "1..*",
      paramLabel = "ID",
      description = "Move only these. If one is not found, the others move and the exit code is 1.")
  List<UUID> ids = new ArrayList<>();

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Move at most N messages a second. Default: no limit.")
  @Nullable Integer rate;

  @Override
  public void run(CommandContext context) {
    narrowed(RedriveOptions.toSource()); // Refuses a bad rate before the store is opened.
    QueueAdmin admin = context.queue(name).admin();
    RedriveOptions options = narrowed(route(admin, context));
    Set<UUID> missing = new LinkedHashSet<>(ids);
    long moved;
    try (ProgressLine progress = context.progress("moved")) {
      moved =
          admin.redrive(
              options.withProgress(
                  stretch -> {
                    stretch.forEach(missing::remove);
                    progress.add(stretch.size());
                  }));
    }
    context.out().line(summary(moved));
    if (!missing.isEmpty()) {
      context.out().flush();
      throw new CommandFailure(
              "%s not found: %s"
                  .formatted(
                      HumanText.count(missing.size(), "id")
                          + (missing.size() == 1 ? " was" : " were"),
                      missing.stream().map(UUID::toString).collect(joining(", "))))
          .and("Only a ready " + noun() + " can move: see 'okuri peek'");
    }
  }

  private RedriveOptions route(QueueAdmin admin, CommandContext context) {
    if (target != null) {
      return RedriveOptions.to(target.value());
    }
    return !CommandContext.isNamedForDeadLetters(name)
            && context.hasQueue(admin.settings().deadLetterQueue())
        ? RedriveOptions.fromDeadLetterQueue()
        : RedriveOptions.toSource();
  }

  private RedriveOptions narrowed(RedriveOptions all) {
    RedriveOptions options = ids.isEmpty() ? all : all.withIds(ids);
    return rate == null ? options : options.withRate(rate);
  }

  private String summary(long moved) {
    String where = target == null ? " back" : " from " + name + " to " + target;
    return "Moved " + HumanText.count(moved, noun()) + where;
  }

  private String noun() {
    return target == null ? "dead letter" : "message";
  }
}
