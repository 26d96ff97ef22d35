package io.okuri;

import java.util.List;

/**
 * What {@link Okuri#doctor} found.
 *
 * @param server how the server identifies itself
 * @param findings in the order in which they were made
 */
public record Diagnosis(String server, List<Finding> findings) {
  /** Copies the list. */
  public Diagnosis {
    findings = List.copyOf(findings);
  }

  /** Whether nothing failed. */
  public boolean isHealthy() {
    return findings.stream().noneMatch(finding -> finding.severity() == Finding.Severity.FAILURE);
  }
}
