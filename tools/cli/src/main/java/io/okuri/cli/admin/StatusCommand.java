package io.okuri.cli.admin;

import io.okuri.Finding;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.QueueSubcommand;
import io.okuri.cli.console.HumanText;
import picocli.CommandLine.Command;

@Command(
    description = {
      "Say why a queue is or is not moving.",
      "Tells who holds what, which groups are blocked, and whether the queue is paused, at its cap,"
          + " damaged or contended. Each line is ok, a warning, or STALLED: messages wait until"
          + " someone acts. Writes nothing."
    })
public final class StatusCommand extends QueueSubcommand {
  @Override
  public void run(CommandContext context) {
    for (Finding finding : context.queue(name).admin().status()) {
      String text = HumanText.oneLine(finding.subject() + ": " + finding.detail());
      context.out().line("%-8s %s".formatted(label(finding.severity()), text));
    }
  }

  private static String label(Finding.Severity severity) {
    return switch (severity) {
      case OK -> "ok";
      case UNSEEN, WARNING -> "warning";
      case FAILURE -> "STALLED";
    };
  }
}
