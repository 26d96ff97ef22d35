package io.okuri.cli.admin;

import io.okuri.Durations;
import io.okuri.MessageQueue;
import io.okuri.QueueAdmin;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.SettingsConflictException;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.QueueSubcommand;
import io.okuri.cli.command.Subcommand;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.HumanText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands of a queue's life, from its creation to its deletion. */
public final class QueueCommands {
  private QueueCommands() {}

  @Command(
      customSynopsis = "okuri create QUEUE [OPTION...]",
      description = {
        "Create a queue.",
        "Succeeds on an existing queue, unless a setting that you pass differs."
      })
  public static final class Create extends QueueSubcommand {
    @Mixin SettingOptions settings = new SettingOptions();

    @Override
    public void run(CommandContext context) {
      QueueOptions options = settings.toOptions();
      try {
        MessageQueue queue = context.open().openOrCreate(name.value(), options);
        context.out().line("Queue " + name + " is ready: " + describe(queue.admin().settings()));
      } catch (SettingsConflictException e) {
        if (settings.format != null
            && settings.format != context.queue(name).admin().settings().format()) {
          throw e; // It names the next step already.
        }
        String fixed =
            settings.asksForFixed() ? ", unless it is --fifo or --shards, which are fixed" : "";
        throw CommandFailure.of(e).and("Change it with 'okuri configure " + name + "'" + fixed);
      }
    }
  }

  @Command(
      customSynopsis = "okuri configure QUEUE [OPTION...]",
      description = {
        "Change a queue's settings, or show them.",
        "Settings that you do not pass stay as they are."
      })
  public static final class Configure extends QueueSubcommand {
    @Mixin SettingOptions settings = new SettingOptions();

    @Option(names = "--untag", paramLabel = "K", description = "Remove a tag. Repeatable.")
    List<String> untags = new ArrayList<>();

    @Override
    public void run(CommandContext context) {
      QueueOptions options = settings.toOptions();
      for (String tag : untags) {
        options = options.withoutTag(tag);
      }
      QueueAdmin admin = context.queue(name).admin();
      QueueSettings now = admin.configure(options);
      context.out().line("Queue " + name + ": " + describe(now));
    }
  }

  @Command(description = "List the queues in the store, one a line.", optionListHeading = "%n")
  public static final class ListAll implements Subcommand {
    @Override
    public void run(CommandContext context) {
      context.open().queues().forEach(name -> context.out().line(name.value()));
    }
  }

  @Command(description = {"Stop deliveries, on every node.", "Sends and acks go on."})
  public static final class Pause extends QueueSubcommand {
    @Option(
        names = "--for",
        paramLabel = "D",
        description =
            "Only hold the queue back for this long. A pause or a longer hold stays. It needs format 2.")
    @Nullable Duration time;

    @Override
    public void run(CommandContext context) {
      QueueAdmin admin = context.queue(name).admin();
      if (time == null) {
        admin.pause();
        context.out().line("Paused " + name);
      } else {
        admin.holdBack(time);
        context.out().line("Holding " + name + " back for at least " + Durations.format(time));
      }
    }
  }

  @Command(description = "Start deliveries again after a pause.")
  public static final class Resume extends QueueSubcommand {
    @Override
    public void run(CommandContext context) {
      context.queue(name).admin().resume();
      context.out().line("Resumed " + name);
    }
  }

  @Command(
      description = {
        "Raise a queue to the newest format.",
        "It works on a live queue, and takes the default dead-letter queue along. Older releases of"
            + " okuri cannot use them afterwards."
      })
  public static final class Upgrade extends QueueSubcommand {
    @Option(names = "--yes", description = "Required, since there is no undoing it.")
    boolean yes;

    @Override
    public void run(CommandContext context) {
      requireYes(yes, "locks older releases of okuri out of " + name + " for good");
      QueueSettings now = context.queue(name).admin().upgrade();
      context.out().line("Queue " + name + " has format " + now.format());
    }
  }

  @Command(
      description = {
        "Discard every message, and keep the queue.",
        "That includes messages in flight, and those that repair set aside."
      })
  public static final class Purge extends QueueSubcommand {
    @Option(names = "--yes", description = "Required, since there is no undoing it.")
    boolean yes;

    @Override
    public void run(CommandContext context) {
      requireYes(yes, "discards every message in " + name + " for good");
      long purged = context.queue(name).admin().purge();
      context.out().line("Purged " + HumanText.count(purged, "message") + " from " + name);
    }
  }

  @Command(
      description = {
        "Discard a queue and its messages.",
        "The name can be used again. It works on a queue whose manifest is lost, too."
      })
  public static final class Delete extends QueueSubcommand {
    @Option(names = "--yes", description = "Required, since there is no undoing it.")
    boolean yes;

    @Override
    public void run(CommandContext context) {
      requireYes(yes, "discards " + name + " and its messages for good");
      context.open().delete(name.value());
      context.out().line("Deleted " + name);
    }
  }

  private static String describe(QueueSettings settings) {
    OptionalInt attempts = settings.maxAttempts();
    List<String> parts = new ArrayList<>();
    parts.add(settings.fifo() ? "FIFO" : "standard");
    parts.add(HumanText.count(settings.shards(), "shard"));
    parts.add("visibility " + Durations.format(settings.visibility()));
    parts.add("max attempts " + (attempts.isPresent() ? attempts.getAsInt() : "unlimited"));
    parts.add("dead letters to " + settings.deadLetterQueue());
    parts.add("dedup window " + Durations.format(settings.dedupWindow()));
    parts.add("delay " + Durations.format(settings.delay()));
    settings.maxInFlight().ifPresent(max -> parts.add("max in flight " + max));
    settings.maxInFlightPerTenant().ifPresent(max -> parts.add("max in flight per tenant " + max));
    settings.rate().ifPresent(rate -> parts.add("rate " + rate));
    settings.keep().ifPresent(time -> parts.add("keep " + Durations.format(time)));
    settings.expireAfter().ifPresent(time -> parts.add("expire after " + Durations.format(time)));
    if (settings.dropExpired()) {
      parts.add("drop expired");
    }
    parts.add("format " + settings.format());
    settings
        .tags()
        .forEach((key, value) -> parts.add(HumanText.oneLine("tag " + key + "=" + value)));
    if (settings.paused()) {
      parts.add("paused");
    }
    return String.join(", ", parts);
  }
}
