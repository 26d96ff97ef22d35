package io.okuri.cli.diagnose;

import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.InterruptOnSignal;
import io.okuri.cli.command.StoreOpener;
import io.okuri.cli.command.Subcommand;
import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.ExitCode;
import io.okuri.cli.console.HumanText;
import io.okuri.cli.console.JsonWriter;
import io.okuri.cli.console.StandardOutput;
import io.okuri.conformance.Certifier;
import io.okuri.conformance.Outcome;
import io.okuri.conformance.Report;
import io.okuri.conformance.Verdict;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Run the whole conformance kit against a store.",
      "Writes only under a new prefix, and deletes what it wrote. Exits with 1 unless every rule"
          + " was run and kept."
    },
    optionListHeading = "%n")
public final class CertifyCommand implements Subcommand {
  @Option(
      names = "--soak",
      paramLabel = "D",
      description = "Repeat the rules for this long, or until one fails.")
  Duration soak = Duration.ZERO;

  @Option(
      names = "--rule",
      paramLabel = "N",
      description = "Run only this rule, which gives no certificate.")
  @Nullable Integer rule;

  @Option(
      names = "--json",
      paramLabel = "FILE",
      description = "Also write a report. With -, print only that.")
  @Nullable String json;

  private final Set<Verdict> shown = new HashSet<>();

  @Override
  public void run(CommandContext context) {
    StoreOpener store = context.opener();
    Certifier direct = Certifier.of(store::open).withSoak(soak);
    Certifier certifier =
        store
            .plainEndpoint()
            .map(server -> direct.withProxiedClient(server, store::openAt))
            .orElse(direct);
    Certifier chosen = rule == null ? certifier : certifier.onlyRule(rule);
    Report report = InterruptOnSignal.run(() -> certify(chosen, context));
    if (!report.isCertificate()) {
      throw new CommandFailure("no certificate: " + shortfall(report));
    }
  }

  /**
   * Opens the file first, so that a bad path wastes no soak and an old report cannot outlive it.
   */
  private Report certify(Certifier certifier, CommandContext context) {
    boolean onlyJson = "-".equals(json);
    StandardOutput text =
        onlyJson ? new StandardOutput(OutputStream.nullOutputStream()) : context.out();
    try (OutputStream file = onlyJson ? context.out() : reportFile(context.caller())) {
      Report report = certifier.run(verdict -> show(verdict, text));
      summarize(report, text);
      report.leftovers().ifPresent(context.caller()::tell);
      new JsonWriter(file).indented(ReportJson.of(report));
      context.out().flush();
      return report;
    } catch (IOException | UncheckedIOException e) {
      throw new CommandFailure(ExitCode.FAILURE, "cannot write the report: " + e.getMessage(), e)
          .and("Check the path");
    }
  }

  private OutputStream reportFile(CallerEnvironment caller) throws IOException {
    return json == null
        ? OutputStream.nullOutputStream()
        : new FileOutputStream(caller.directory().resolve(json).toFile());
  }

  /** A soak shows only what its earlier passes have not. */
  private void show(Verdict verdict, StandardOutput text) {
    if (shown.add(verdict)) {
      verdict.toString().lines().map(HumanText::oneLine).forEach(text::line);
      text.flush();
    }
  }

  private static void summarize(Report report, StandardOutput text) {
    text.line("");
    text.line(
        "%s %s"
            .formatted(
                report.isCertificate() ? "Certified" : "No certificate for",
                HumanText.oneLine(report.server())));
    text.line(
        "%d of %d rules kept, in %s %s and %s"
            .formatted(
                report.verdicts().stream().filter(Verdict::passed).count(),
                report.verdicts().size(),
                HumanText.number(report.passes()),
                report.passes() == 1 ? "pass" : "passes",
                HumanText.age(report.duration())));
    if (report.isCertificate()) {
      text.line("No run can rule these out:");
      report.caveats().forEach(caveat -> text.line("  " + HumanText.oneLine(caveat)));
    }
  }

  private String shortfall(Report report) {
    List<Verdict> failed =
        report.verdicts().stream()
            .filter(verdict -> verdict.outcome() instanceof Outcome.Failed)
            .toList();
    if (!failed.isEmpty()) {
      String first = "the store breaks " + failed.get(0).rule();
      String more =
          failed.size() == 1 ? "" : ", and " + HumanText.count(failed.size() - 1, "other rule");
      return first + more + ". Try one again with --rule " + failed.get(0).rule().number();
    }
    if (Thread.currentThread().isInterrupted()) {
      return "the run was interrupted";
    }
    for (Verdict verdict : report.verdicts()) {
      boolean wanted = rule == null || rule == verdict.rule().number();
      if (wanted && verdict.outcome() instanceof Outcome.NotRun notRun) {
        return "rule "
            + verdict.rule().number()
            + " was not run: "
            + notRun.cause()
            + ". Try 'okuri doctor'";
      }
    }
    return "rule " + rule + " was kept, but no other was run. Leave out --rule to run them all";
  }
}
