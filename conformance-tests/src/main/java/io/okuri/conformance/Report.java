package io.okuri.conformance;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What a run showed. It is a certificate if {@link #isCertificate} says so.
 *
 * @param server how the server identified itself
 * @param passes how many passes over the rules were begun
 * @param verdicts the latest for every rule, run or not, in order of number
 * @param caveats the risks that no run can rule out, in a sentence each
 * @param leftovers where the run's objects remain and why, if they could not all be deleted
 */
public record Report(
    String server,
    Instant startedAt,
    Duration duration,
    int passes,
    List<Verdict> verdicts,
    List<String> caveats,
    Optional<String> leftovers) {
  /** Copies the lists. */
  public Report {
    verdicts = List.copyOf(verdicts);
    caveats = List.copyOf(caveats);
  }

  /** Whether every rule was run, and kept. */
  public boolean isCertificate() {
    return verdicts.stream()
        .filter(Verdict::passed)
        .map(Verdict::rule)
        .toList()
        .equals(Certifier.rules());
  }
}
