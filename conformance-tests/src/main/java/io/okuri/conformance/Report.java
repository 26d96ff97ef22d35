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
 * @param verdicts the latest for every rule, run or not, in order of number. An optional rule that
 *     the run had no client for has none
 * @param caveats the risks that this run could not rule out, in a sentence each. They name any
 *     optional rule that has no verdict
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

  /** Whether every required rule has a verdict, and every verdict is that the rule was kept. */
  public boolean isCertificate() {
    List<Rule> judged = verdicts.stream().map(Verdict::rule).toList();
    return verdicts.stream().allMatch(Verdict::passed)
        && Certifier.rules().stream().filter(Rule::required).allMatch(judged::contains);
  }
}
