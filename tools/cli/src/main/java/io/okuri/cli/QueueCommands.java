package io.okuri.cli;

import io.okuri.Durations;
import io.okuri.MessageQueue;
import io.okuri.QueueAdmin;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.SettingsConflictException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands of a queue's life, from its creation to its deletion. */
final class QueueCommands {
  private QueueCommands() {}

  /** The settings that both create and configure take. */
  static final class SettingOptions {
    @Option(
        names = "--visibility",
        paramLabel = "D",
        description =
            "How long a received message stays hidden from other receivers. A new queue has 30s.")
    @Nullable Duration visibility;

    QueueOptions toOptions() {
      QueueOptions none = QueueOptions.none();
      return visibility == null ? none : none.withVisibility(visibility);
    }
  }

  @Command(
      description = {
        "Create a queue.",
        "Succeeds on an existing queue, unless a setting that you pass differs."
      })
  static final class Create extends QueueAction {
    @Mixin SettingOptions settings = new SettingOptions();

    @Override
    public void run(Context context) {
      QueueOptions options = settings.toOptions();
      try {
        MessageQueue queue = context.open().openOrCreate(name.value(), options);
        context.out().line("Queue " + name + " is ready: " + describe(queue.admin().settings()));
      } catch (SettingsConflictException e) {
        throw Failure.of(e).and("Change it with 'okuri configure " + name + "'");
      }
    }
  }

  @Command(
      description = {
        "Change a queue's settings, or show them.",
        "Settings that you do not pass stay as they are."
      })
  static final class Configure extends QueueAction {
    @Mixin SettingOptions settings = new SettingOptions();

    @Override
    public void run(Context context) {
      QueueOptions options = settings.toOptions();
      QueueAdmin admin = context.queue(name).admin();
      QueueSettings now = admin.configure(options);
      context.out().line("Queue " + name + ": " + describe(now));
    }
  }

  @Command(description = "List the queues in the store, one a line.", optionListHeading = "%n")
  static final class ListAll implements Action {
    @Override
    public void run(Context context) {
      context.open().queues().forEach(name -> context.out().line(name.value()));
    }
  }

  @Command(description = {"Stop deliveries, on every node.", "Sends and acks go on."})
  static final class Pause extends QueueAction {
    @Override
    public void run(Context context) {
      context.queue(name).admin().pause();
      context.out().line("Paused " + name);
    }
  }

  @Command(description = "Start deliveries again after a pause.")
  static final class Resume extends QueueAction {
    @Override
    public void run(Context context) {
      context.queue(name).admin().resume();
      context.out().line("Resumed " + name);
    }
  }

  @Command(
      description = {
        "Discard every message, and keep the queue.",
        "That includes messages in flight, and those that repair set aside."
      })
  static final class Purge extends QueueAction {
    @Option(names = "--yes", description = "Required, since there is no undoing it.")
    boolean yes;

    @Override
    public void run(Context context) {
      requireYes(yes, "discards every message in " + name + " for good");
      long purged = context.queue(name).admin().purge();
      context.out().line("Purged " + Words.count(purged, "message") + " from " + name);
    }
  }

  @Command(description = {"Discard a queue and its messages.", "The name can be used again."})
  static final class Delete extends QueueAction {
    @Option(names = "--yes", description = "Required, since there is no undoing it.")
    boolean yes;

    @Override
    public void run(Context context) {
      requireYes(yes, "discards " + name + " and its messages for good");
      // Not context.queue, whose advice for a missing queue is to create it.
      context.open().queue(name.value()).admin().delete();
      context.out().line("Deleted " + name);
    }
  }

  private static String describe(QueueSettings settings) {
    return "visibility "
        + Durations.format(settings.visibility())
        + (settings.paused() ? ", paused" : "");
  }
}
