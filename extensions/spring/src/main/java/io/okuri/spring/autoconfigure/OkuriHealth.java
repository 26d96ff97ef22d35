package io.okuri.spring.autoconfigure;

import io.okuri.Finding;
import io.okuri.Okuri;
import io.okuri.spring.worker.ApplicationWorkers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the health endpoint says, apart from its types, which differ between versions of Boot. */
public record OkuriHealth(boolean up, Map<String, String> details) {
  /** Makes no request that it waits for. */
  public static OkuriHealth of(Okuri node, ApplicationWorkers workers) {
    List<Finding> findings =
        Stream.concat(node.health().stream(), workers.health().stream()).toList();
    Map<String, String> details = new LinkedHashMap<>();
    findings.forEach(finding -> details.put(finding.subject(), finding.detail()));
    return new OkuriHealth(
        findings.stream().noneMatch(finding -> finding.severity() == Finding.Severity.FAILURE),
        details);
  }
}
