package io.okuri.engine.status;

import static io.okuri.Finding.Severity.WARNING;

import io.okuri.Finding;
import io.okuri.QueueSettings;
import io.okuri.QueueStats;
import io.okuri.engine.hold.RateWindow;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.value.TimeWindow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The limits that are holding messages back, and the tenants that flood. */
final class SharingFindings {
  static final String FLOOD = "flood";

  /** A tenant floods when it has at least this many ready. */
  private static final long FLOOD_MESSAGES = 1000;

  private static final int TENANTS_SHOWN = 3;

  private SharingFindings() {}

  static List<Finding> of(ManifestState root, QueueStats stats, Instant now) {
    List<Finding> findings = new ArrayList<>();
    TimeWindow heldBack = root.sections().heldBack();
    if (heldBack.contains(now)) {
      findings.add(
          new Finding(
              WARNING,
              "held back",
              "nothing is delivered for %s more, as a handler or a caller asked. Resume ends that sooner"
                  .formatted(FindingText.between(now, heldBack.end()))));
    }
    QueueSettings settings = root.settings();
    String waiting = FindingText.messages(stats.ready());
    settings.maxInFlight().stream()
        .filter(max -> stats.ready() > 0 && stats.inFlight() >= max)
        .forEach(
            max ->
                findings.add(
                    limit(
                        "in-flight limit",
                        "the limit of %d in flight".formatted(max),
                        waiting,
                        "--max-in-flight")));
    // Room comes back all the time, and is used again a moment later.
    settings
        .rate()
        .filter(
            rate ->
                stats.ready() > 0
                    && root.sections()
                            .rate()
                            .at(rate, now.minusSeconds(1), RateWindow.ANY_WRITER)
                            .room()
                        <= rate.count() / 10)
        .ifPresent(
            rate -> findings.add(limit("rate limit", "the rate of " + rate, waiting, "--rate")));
    int perTenant = settings.maxInFlightPerTenant().orElse(Integer.MAX_VALUE);
    stats.largestTenants().stream()
        .filter(tenant -> tenant.ready() > 0 && tenant.inFlight() >= perTenant)
        .limit(TENANTS_SHOWN)
        .forEach(
            tenant ->
                findings.add(
                    limit(
                        "tenant limit",
                        "the limit of %d in flight for each tenant".formatted(perTenant),
                        FindingText.messages(tenant.ready())
                            + " of "
                            + FindingText.quoted(tenant.name()),
                        "--max-in-flight-per-tenant")));
    stats.largestTenants().stream()
        .filter(tenant -> tenant.ready() >= FLOOD_MESSAGES)
        .limit(TENANTS_SHOWN)
        .forEach(
            tenant ->
                findings.add(
                    new Finding(
                        WARNING,
                        FLOOD,
                        "tenant %s has %d of the %d ready messages. Other tenants do not wait behind them"
                            .formatted(
                                FindingText.quoted(tenant.name()),
                                tenant.ready(),
                                stats.ready()))));
    return findings;
  }

  private static Finding limit(String subject, String limit, String held, String option) {
    return new Finding(
        WARNING,
        subject,
        "%s holds back %s. To change it, configure %s".formatted(limit, held, option));
  }
}
