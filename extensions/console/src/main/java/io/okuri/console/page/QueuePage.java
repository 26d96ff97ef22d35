package io.okuri.console.page;

import io.okuri.Durations;
import io.okuri.Finding;
import io.okuri.QueueSettings;
import io.okuri.QueueStats;
import io.okuri.console.store.QueueReading;
import io.okuri.console.store.QueueWatches;
import io.okuri.console.store.SharedReads;
import io.okuri.console.web.PageRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** One queue: its figures, what is wrong with it and what mends that, and its settings. */
record QueuePage(SharedReads reads, QueueWatches queues) {
  private static final Pattern ID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /** The findings that have a place of their own on the page. */
  private static final Set<String> ELSEWHERE = Set.of("messages", "holder", "coordinator");

  private static final Set<String> HOLDERS = Set.of("holder", "slow holder", "expired claim");

  /** A status verifies the front of the queue, which can take dozens of requests. */
  private static final Duration EXAMINATION_LIFE = Duration.ofSeconds(20);

  private record Examination(List<Finding> findings, QueueSettings settings) {}

  /** The {@code link} is below the queue's own address. */
  record Problem(
      String tone, String subject, String detail, boolean resume, String link, String linkText) {}

  record Tenant(String tenant, String query, String ready, String inFlight) {}

  record Model(
      QueueFigures figures,
      boolean paused,
      String points,
      List<Problem> problems,
      List<String> holders,
      String coordinator,
      boolean anyTenant,
      List<Tenant> tenants,
      List<Fact> settings) {}

  void show(PageRequest exchange, String name) throws IOException {
    exchange.set("live", true).set("onSummary", true);
    QueueReading reading = reads.read(List.of("stats", name), () -> queues.read(name));
    Examination examined =
        reads.read(
            List.of("status", name, reading.stats().orElseThrow().paused()),
            EXAMINATION_LIFE,
            () ->
                queues.use(
                    name,
                    queue -> new Examination(queue.admin().status(), queue.admin().settings())));
    exchange.render("queue", name, modelOf(reading, examined.findings(), examined.settings()));
  }

  private static Model modelOf(
      QueueReading reading, List<Finding> findings, QueueSettings settings) {
    QueueStats stats = reading.stats().orElseThrow();
    return new Model(
        QueueFigures.of(reading),
        stats.paused(),
        QueueFigures.points(reading.history()),
        findings.stream()
            .filter(f -> !ELSEWHERE.contains(f.subject()))
            .map(QueuePage::problemOf)
            .toList(),
        details(findings, HOLDERS),
        String.join(" ", details(findings, Set.of("coordinator"))),
        !stats.largestTenants().isEmpty(),
        stats.largestTenants().stream()
            .map(
                tenant ->
                    new Tenant(
                        tenant.name(),
                        PageRequest.query("tenant", tenant.name()),
                        DisplayText.number(tenant.ready()),
                        DisplayText.number(tenant.inFlight())))
            .toList(),
        factsOf(settings));
  }

  private static List<String> details(List<Finding> findings, Set<String> subjects) {
    return findings.stream()
        .filter(finding -> subjects.contains(finding.subject()))
        .map(finding -> DisplayText.capitalised(finding.detail()))
        .toList();
  }

  private static Problem problemOf(Finding finding) {
    String subject = finding.subject();
    String message =
        ID.matcher(finding.detail())
            .results()
            .map(MatchResult::group)
            .reduce((a, last) -> last)
            .orElse("");
    List<String> link =
        switch (subject) {
          case "dead letters" -> List.of("/dead-letters", "See why, and redrive");
          case "retries" -> List.of("/messages?state=retrying", "See the errors");
          case "expired claim", "cap", "in-flight limit", "tenant limit" ->
              List.of("/messages?state=in-flight", "See what is in flight");
          case "receivers", "backlog" -> List.of("/messages?state=ready", "See what waits");
          default ->
              message.isEmpty()
                  ? List.of("", "")
                  : List.of("/messages/" + message, "Retry or cancel the message");
        };
    return new Problem(
        switch (finding.severity()) {
          case FAILURE -> "bad";
          case OK -> "quiet";
          default -> "warn";
        },
        DisplayText.capitalised(subject),
        subject.equals("dead letters")
            ? finding.detail()
            : DisplayText.capitalised(finding.detail()),
        subject.equals("paused") || subject.equals("held back"),
        link.get(0),
        link.get(1));
  }

  private static List<Fact> factsOf(QueueSettings settings) {
    List<Fact> facts =
        new ArrayList<>(
            List.of(
                new Fact("Order", settings.fifo() ? "FIFO, by group" : "Roughly oldest first"),
                new Fact("Attempts", limit(settings.maxAttempts())),
                new Fact("Dead letters go to", settings.deadLetterQueue().value()),
                new Fact("Visibility timeout", Durations.format(settings.visibility())),
                new Fact("Most in flight", limit(settings.maxInFlight())),
                new Fact("Most for a tenant", limit(settings.maxInFlightPerTenant())),
                new Fact("Rate", settings.rate().map(Object::toString).orElse("No limit")),
                new Fact("Keeps records", settings.keep().map(Durations::format).orElse("No")),
                new Fact(
                    "Expiry",
                    settings.expireAfter().map(Durations::format).orElse("None")
                        + (settings.dropExpired() ? ", dropping what expires" : "")),
                new Fact("Delay", Durations.format(settings.delay())),
                new Fact("Dedup window", Durations.format(settings.dedupWindow())),
                new Fact("Shards", Integer.toString(settings.shards())),
                new Fact("Format", Integer.toString(settings.format()))));
    settings.tags().forEach((name, value) -> facts.add(new Fact("Tag " + name, value)));
    return facts;
  }

  private static String limit(OptionalInt limit) {
    return limit.isPresent() ? DisplayText.number(limit.getAsInt()) : "No limit";
  }
}
