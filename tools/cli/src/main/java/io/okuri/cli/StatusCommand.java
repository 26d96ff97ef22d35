package io.okuri.cli;

import io.okuri.Finding;
import picocli.CommandLine.Command;

@Command(
    description = {
      "Say why a queue is or is not moving.",
      "Tells who holds what, which groups are blocked, and whether the queue is paused, at its cap,"
          + " damaged or contended. Each line is ok, a warning, or STALLED: messages wait until"
          + " someone acts. Writes nothing."
    })
final class StatusCommand extends QueueAction {
  @Override
  public void run(Context context) {
    for (Finding finding : context.queue(name).admin().status()) {
      String text = Words.oneLine(finding.subject() + ": " + finding.detail());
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
