package io.okuri.cli.diagnose;

import io.okuri.cli.console.JsonWriter;
import io.okuri.conformance.Outcome;
import io.okuri.conformance.Report;
import io.okuri.conformance.Verdict;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A certification report as a tree for {@link JsonWriter}. Scripts depend on its names. */
final class ReportJson {
  private ReportJson() {}

  static Map<String, @Nullable Object> of(Report report) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("certified", report.isCertificate());
    json.put("server", report.server());
    json.put("okuriVersion", ReportJson.class.getPackage().getImplementationVersion());
    json.put("startedAt", report.startedAt().toString());
    json.put("durationMillis", report.duration().toMillis());
    json.put("passes", report.passes());
    json.put("rules", report.verdicts().stream().map(ReportJson::of).toList());
    json.put("caveats", report.caveats());
    json.put("leftovers", report.leftovers().orElse(null));
    return json;
  }

  private static Map<String, Object> of(Verdict verdict) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("number", verdict.rule().number());
    json.put("statement", verdict.rule().statement());
    json.put("reason", verdict.rule().reason());
    if (verdict.outcome() instanceof Outcome.Failed failed) {
      json.put("outcome", "failed");
      json.put("expected", failed.expected());
      json.put("seen", failed.seen());
      json.put("requests", failed.requests());
    } else if (verdict.outcome() instanceof Outcome.NotRun notRun) {
      json.put("outcome", "notRun");
      json.put("cause", notRun.cause());
    } else {
      json.put("outcome", "passed");
    }
    json.put("notes", verdict.notes());
    return json;
  }
}
