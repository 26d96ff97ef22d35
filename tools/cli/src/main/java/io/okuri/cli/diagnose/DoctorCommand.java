package io.okuri.cli.diagnose;

import io.okuri.Diagnosis;
import io.okuri.Finding;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.Subcommand;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.HumanText;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    description = {
      "Check a store, in a few seconds.",
      "Tries permissions, conditional writes, latency and the clock, and looks at the bucket's"
          + " settings. Exits with 1 if a queue would not be safe there."
    },
    optionListHeading = "%n")
public final class DoctorCommand implements Subcommand {
  @Override
  public void run(CommandContext context) {
    Diagnosis diagnosis = context.open().doctor();
    context.out().line("Checked " + HumanText.oneLine(diagnosis.server()));
    for (Finding finding : diagnosis.findings()) {
      context.out().line("%-8s %s".formatted(label(finding.severity()), describe(finding)));
    }
    diagnosis.caveats().forEach(risk -> context.out().line("caveat   " + HumanText.oneLine(risk)));
    List<String> failures =
        diagnosis.findings().stream()
            .filter(finding -> finding.severity() == Finding.Severity.FAILURE)
            .map(Finding::subject)
            .toList();
    if (!failures.isEmpty()) {
      throw new CommandFailure(
              "the store is not fit for a queue: it failed " + String.join(", ", failures))
          .and("Put that right, or use another store");
    }
  }

  private static String describe(Finding finding) {
    return HumanText.oneLine(finding.subject() + ": " + finding.detail());
  }

  private static String label(Finding.Severity severity) {
    return switch (severity) {
      case OK -> "ok";
      case UNSEEN -> "not seen";
      case WARNING -> "warning";
      case FAILURE -> "FAILED";
    };
  }
}
