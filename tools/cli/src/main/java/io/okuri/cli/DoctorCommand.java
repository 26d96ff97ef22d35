package io.okuri.cli;

import io.okuri.Diagnosis;
import io.okuri.Finding;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    description = {
      "Check a store, in a few seconds.",
      "Tries permissions, conditional writes, latency and the clock, and looks at the bucket's"
          + " settings. Exits with 1 if a queue would not be safe there."
    },
    optionListHeading = "%n")
final class DoctorCommand implements Action {
  @Override
  public void run(Context context) {
    Diagnosis diagnosis = context.open().doctor();
    context.out().line("Checked " + Words.oneLine(diagnosis.server()));
    for (Finding finding : diagnosis.findings()) {
      context.out().line("%-8s %s".formatted(label(finding.severity()), describe(finding)));
    }
    diagnosis.caveats().forEach(risk -> context.out().line("caveat   " + Words.oneLine(risk)));
    List<String> failures =
        diagnosis.findings().stream()
            .filter(finding -> finding.severity() == Finding.Severity.FAILURE)
            .map(Finding::subject)
            .toList();
    if (!failures.isEmpty()) {
      throw new Failure(
              "the store is not fit for a queue: it failed " + String.join(", ", failures))
          .and("Put that right, or use another store");
    }
  }

  private static String describe(Finding finding) {
    return Words.oneLine(finding.subject() + ": " + finding.detail());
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
