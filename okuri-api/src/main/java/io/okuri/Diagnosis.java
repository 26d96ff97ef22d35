package io.okuri;

import java.util.List;

/**
 * What {@link Okuri#doctor} found.
 *
 * @param server how the server identifies itself
 * @param findings in the order in which they were made
 * @param caveats the risks of this kind of server that no check of a healthy one can show
 */
public record Diagnosis(String server, List<Finding> findings, List<String> caveats) {
  /** Copies the lists. */
  public Diagnosis {
    caveats = List.copyOf(caveats);
    findings = List.copyOf(findings);
  }

  /** Whether nothing failed. */
  public boolean isHealthy() {
    return findings.stream().noneMatch(finding -> finding.severity() == Finding.Severity.FAILURE);
  }
}
