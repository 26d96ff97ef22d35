package io.okuri.cli.job;

import io.okuri.JobChange;
import io.okuri.MessageFilter;
import io.okuri.MessageQueue;
import io.okuri.MessageState;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.FilterOptions;
import io.okuri.cli.command.KeptRecords;
import io.okuri.cli.command.OptionValues;
import io.okuri.cli.command.QueueSubcommand;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.HumanText;
import io.okuri.cli.console.ProgressLine;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that cancel or retry jobs, which are chosen by id or by a filter. */
public final class ChangeCommands {
  private ChangeCommands() {}

  /** Applies one change to every job that was chosen, and says what came of it. */
  abstract static class ChangeAction extends QueueSubcommand {
    /** Text, since picocli reports a bad value of an optional list as "too many arguments". */
    @Parameters(
        index = "1..*",
        paramLabel = "ID",
        description =
            "As send printed it. Each gets one line. If one is not found, the others still apply and the exit code is 1.")
    List<String> arguments = new ArrayList<>();

    @Mixin FilterOptions options = new FilterOptions();

    /** The messages that a filter chooses among, unless it names a state. */
    abstract MessageFilter candidates();

    /** Refuses a change by filter that needed the user's consent. */
    void confirmFilter() {}

    abstract void apply(MessageQueue queue, MessageFilter filter, Consumer<JobChange> each);

    @Override
    public final void run(CommandContext context) {
      List<UUID> ids =
          Stream.concat(arguments.stream().map(OptionValues::id), options.ids().stream()).toList();
      if (!ids.isEmpty()) {
        changeByIds(context, ids, options.applyTo(MessageFilter.all()).withIds(ids));
      } else if (options.hasConditions()) {
        MessageFilter filter = options.applyTo(candidates());
        confirmFilter();
        changeByFilter(context, filter);
      } else {
        throw CommandFailure.usage("no job was chosen. Pass ids, or --state, --attr or --tenant");
      }
    }

    private void changeByIds(CommandContext context, List<UUID> ids, MessageFilter filter) {
      MessageQueue queue = context.queue(name);
      Map<UUID, JobChange> changes = new HashMap<>();
      try {
        applyWithProgress(context, queue, filter, change -> changes.put(change.id(), change));
      } finally { // A failure must not hide the changes that were made before it.
        for (UUID id : ids) {
          JobChange change = changes.get(id);
          context
              .out()
              .line(
                  id
                      + " "
                      + (change == null
                          ? ChangeText.UNANSWERED
                          : ChangeText.describe(change, queue)));
        }
      }
      long missing =
          changes.values().stream()
              .filter(change -> change.outcome() == JobChange.Outcome.NOT_FOUND)
              .count();
      if (missing > 0) {
        String problem =
            "%s %s not found in %s"
                .formatted(HumanText.count(missing, "id"), missing == 1 ? "was" : "were", name);
        throw options.hasConditions()
            ? new CommandFailure(problem + " among the messages that pass the filter")
            : new CommandFailure(problem).and(KeptRecords.whyUnknown(queue));
      }
    }

    private void changeByFilter(CommandContext context, MessageFilter filter) {
      MessageQueue queue = context.queue(name);
      Map<JobChange.Outcome, Long> counts = new EnumMap<>(JobChange.Outcome.class);
      try {
        applyWithProgress(
            context, queue, filter, change -> counts.merge(change.outcome(), 1L, Long::sum));
      } finally {
        counts.forEach((outcome, count) -> context.out().line(ChangeText.total(outcome, count)));
      }
      if (counts.isEmpty()) {
        context.out().line("No message in " + name + " passes the filter");
      }
    }

    private void applyWithProgress(
        CommandContext context,
        MessageQueue queue,
        MessageFilter filter,
        Consumer<JobChange> each) {
      try (ProgressLine progress = context.progress("examined")) {
        apply(queue, filter.withProgress(progress::reached), each);
      }
    }
  }

  @Command(
      customSynopsis = {
        "okuri cancel QUEUE ID...",
        "   or: okuri cancel QUEUE [--state S] [--attr K=V] [--tenant T] --yes"
      },
      description = {
        "Cancel jobs, whether they wait or run.",
        "A job that waits is removed. One that is claimed is signalled: it is not retried, but has succeeded if its handler still returns. A filter looks in every state, unless --state names one."
      })
  public static final class Cancel extends ChangeAction {
    @Option(names = "--yes", description = "Required without ids, since there is no undoing it.")
    boolean yes;

    @Override
    MessageFilter candidates() {
      return MessageFilter.all();
    }

    @Override
    void confirmFilter() {
      requireYes(
          yes,
          "cancels for good every message in "
              + name
              + " that passes the filter, in any state unless --state names one");
    }

    @Override
    void apply(MessageQueue queue, MessageFilter filter, Consumer<JobChange> each) {
      queue.cancelAll(filter, each);
    }
  }

  @Command(
      customSynopsis = {
        "okuri retry QUEUE ID...",
        "   or: okuri retry QUEUE [--state S] [--attr K=V] [--tenant T]"
      },
      description = {
        "Make delayed or retrying jobs ready now.",
        "They keep their count of attempts. A filter looks in both states, unless --state names one. To run a dead letter again, use redrive."
      })
  public static final class Retry extends ChangeAction {
    @Override
    MessageFilter candidates() {
      return MessageFilter.all().withStates(MessageState.DELAYED, MessageState.RETRYING);
    }

    @Override
    void apply(MessageQueue queue, MessageFilter filter, Consumer<JobChange> each) {
      queue.retryAll(filter, each);
    }
  }
}
