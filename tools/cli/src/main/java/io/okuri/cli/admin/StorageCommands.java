package io.okuri.cli.admin;

import io.okuri.CheckReport;
import io.okuri.Damage;
import io.okuri.Finding;
import io.okuri.Okuri;
import io.okuri.QueueOptions;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.QueueSubcommand;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.HumanText;
import io.okuri.cli.console.JsonWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that look at, and look after, a queue's objects in the bucket. */
public final class StorageCommands {
  private StorageCommands() {}

  @Command(
      description = {
        "Print a queue's manifest as JSON.",
        "It is for people: its shape may change in any release."
      })
  public static final class Inspect extends QueueSubcommand {
    @Override
    public void run(CommandContext context) {
      new JsonWriter(context.out()).indented(context.queue(name).admin().inspect());
    }
  }

  @Command(
      description = {
        "Verify every object that a queue needs.",
        "Writes nothing. Lists each damaged object, and then exits with 1."
      })
  public static final class Check extends QueueSubcommand {
    @Override
    public void run(CommandContext context) {
      CheckReport report = context.queue(name).admin().check();
      report.damage().forEach(damage -> context.out().line("Damaged " + describe(damage)));
      context
          .out()
          .line(
              "Checked %s: %s, %s"
                  .formatted(
                      HumanText.count(report.objects(), "object"),
                      HumanText.count(report.messages(), "readable message"),
                      report.damage().isEmpty()
                          ? "no damage"
                          : HumanText.count(report.damage().size(), "damaged object")));
      if (!report.damage().isEmpty()) {
        throw new CommandFailure("the queue " + name + " has damage")
            .and("Restore the objects, or set them aside with 'okuri repair " + name + " --yes'");
      }
    }
  }

  @Command(
      customSynopsis = "okuri repair QUEUE --yes [OPTION...]",
      description = {
        "Set aside unreadable messages, or rebuild a lost manifest.",
        "Unreadable messages are no longer offered. Their objects stay in the bucket until a purge.",
        "A queue whose manifest is lost or ruined is rebuilt from its segments, and acked messages may come again. Pass its settings, in case no manifest is left to tell them."
      })
  public static final class Repair extends QueueSubcommand {
    @Option(names = "--yes", description = "Required, since there is no undoing it.")
    boolean yes;

    @Mixin SettingOptions settings = new SettingOptions();

    @Override
    public void run(CommandContext context) {
      requireYes(
          yes,
          "gives up on the messages that 'okuri check "
              + name
              + "' finds unreadable, and on the acks if the manifest is lost");
      QueueOptions options = settings.toOptions();
      Okuri node = context.open();
      List<Finding> salvaged = node.salvage(name.value(), options);
      salvaged.forEach(
          finding ->
              context.out().line(HumanText.oneLine(finding.subject() + ": " + finding.detail())));
      List<Damage> setAside = node.queue(name.value()).admin().repair();
      setAside.forEach(damage -> context.out().line("Set aside " + describe(damage)));
      if (!salvaged.isEmpty()) {
        context.out().line("Rebuilt " + name + ". Restart the nodes that had it open");
      } else if (setAside.isEmpty()) {
        context.out().line("Nothing to repair in " + name);
      }
    }
  }

  @Command(
      description = {
        "Delete the objects that a queue no longer needs.",
        "Busy nodes do this in the background. It is safe while the queue is in use."
      })
  public static final class Gc extends QueueSubcommand {
    @Override
    public void run(CommandContext context) {
      context.out().line("Deleted " + HumanText.count(context.queue(name).admin().gc(), "object"));
    }
  }

  private static String describe(Damage damage) {
    return "%s (%s): %s"
        .formatted(damage.key(), HumanText.count(damage.messages(), "message"), damage.problem());
  }
}
