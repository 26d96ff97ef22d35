package io.okuri.gcs;

import static io.okuri.Finding.Severity.FAILURE;
import static io.okuri.Finding.Severity.OK;
import static io.okuri.Finding.Severity.UNSEEN;
import static io.okuri.Finding.Severity.WARNING;
import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;
import static java.util.Objects.requireNonNullElse;

import com.google.api.client.http.HttpHeaders;
import com.google.api.services.storage.model.Bucket;
import com.google.api.services.storage.model.Bucket.Lifecycle.Rule;
import io.okuri.Durations;
import io.okuri.Finding;
import io.okuri.spi.StoreDescription;
import io.okuri.support.Causes;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Judges what a bucket's settings would do to the queues under one prefix. */
final class BucketInspector {
  private static final String VERSIONING = "versioning";
  private static final String SOFT_DELETE = "soft delete";
  private static final String EXPIRY = "expiry";
  private static final String RETENTION = "retention";
  private static final String STORAGE_CLASS = "storage class";

  private static final Set<String> COLD_CLASSES = Set.of("NEARLINE", "COLDLINE", "ARCHIVE");

  private static final List<String> CAVEATS =
      List.of(
          "a bucket's settings, and the retention or holds of its objects, can be changed later",
          "an emulator shows nothing of Cloud Storage's own consistency, limits or durability");

  private BucketInspector() {}

  static List<Finding> judge(Bucket bucket, String root) {
    return List.of(
        versioning(bucket),
        softDelete(bucket),
        expiry(bucket, root),
        retention(bucket),
        storageClass(bucket));
  }

  static List<Finding> unseen(String why) {
    return Stream.of(VERSIONING, SOFT_DELETE, EXPIRY, RETENTION, STORAGE_CLASS)
        .map(subject -> new Finding(UNSEEN, subject, why))
        .toList();
  }

  /** Adds what the headers of any reply say about the server. */
  static StoreDescription describe(String address, HttpHeaders headers, List<Finding> findings) {
    String name = headers.getFirstHeaderStringValue("Server");
    String server = name == null ? address : Causes.oneLine(name) + " at " + address;
    return new StoreDescription(server, clock(headers), findings, CAVEATS);
  }

  private static Optional<Instant> clock(HttpHeaders headers) {
    try {
      return Optional.ofNullable(headers.getDate())
          .map(date -> RFC_1123_DATE_TIME.parse(date, Instant::from));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }

  private static Finding versioning(Bucket bucket) {
    boolean on =
        Optional.ofNullable(bucket.getVersioning())
            .map(Bucket.Versioning::getEnabled)
            .orElse(false);
    return on
        ? new Finding(WARNING, VERSIONING, "keeps and bills every replaced manifest; turn it off")
        : new Finding(OK, VERSIONING, "off");
  }

  private static Finding softDelete(Bucket bucket) {
    long seconds =
        Optional.ofNullable(bucket.getSoftDeletePolicy())
            .map(Bucket.SoftDeletePolicy::getRetentionDurationSeconds)
            .orElse(0L);
    return seconds > 0
        ? new Finding(
            WARNING,
            SOFT_DELETE,
            "keeps and bills every replaced manifest for %s; turn it off"
                .formatted(Durations.format(Duration.ofSeconds(seconds))))
        : new Finding(OK, SOFT_DELETE, "off");
  }

  private static Finding expiry(Bucket bucket, String root) {
    List<Rule> rules =
        Optional.ofNullable(bucket.getLifecycle()).map(Bucket.Lifecycle::getRule).orElse(List.of());
    return IntStream.range(0, rules.size())
        .filter(i -> deletesLiveObjects(rules.get(i), root))
        .mapToObj(
            i ->
                new Finding(
                    FAILURE,
                    EXPIRY,
                    "lifecycle rule %d can delete live messages; remove it, or keep it to other prefixes"
                        .formatted(i + 1)))
        .findFirst()
        .orElse(new Finding(OK, EXPIRY, "no lifecycle rule deletes under the prefix"));
  }

  /** Conditions on age, size, class or suffix are taken to hold, since some day they may. */
  private static boolean deletesLiveObjects(Rule rule, String root) {
    if (rule.getAction() == null || !"Delete".equalsIgnoreCase(rule.getAction().getType())) {
      return false;
    }
    Rule.Condition when = requireNonNullElse(rule.getCondition(), new Rule.Condition());
    boolean onlyNoncurrent =
        !requireNonNullElse(when.getIsLive(), true)
            || requireNonNullElse(when.getNumNewerVersions(), 0) > 0
            || anyIsSet(when.getDaysSinceNoncurrentTime(), when.getNoncurrentTimeBefore());
    // The store gives its objects no custom time, and without one these never hold.
    boolean onlyCustomTime = anyIsSet(when.getDaysSinceCustomTime(), when.getCustomTimeBefore());
    List<String> prefixes = requireNonNullElse(when.getMatchesPrefix(), List.of());
    boolean overlaps =
        prefixes.isEmpty()
            || prefixes.stream()
                .anyMatch(prefix -> root.startsWith(prefix) || prefix.startsWith(root));
    return overlaps && !onlyNoncurrent && !onlyCustomTime;
  }

  private static Finding retention(Bucket bucket) {
    boolean held = requireNonNullElse(bucket.getDefaultEventBasedHold(), false);
    return held || bucket.getRetentionPolicy() != null
        ? new Finding(
            FAILURE,
            RETENTION,
            (held ? "a default hold" : "a retention policy")
                + " keeps manifests from being replaced; use a bucket without one")
        : new Finding(OK, RETENTION, "none");
  }

  private static Finding storageClass(Bucket bucket) {
    String name = requireNonNullElse(bucket.getStorageClass(), "STANDARD");
    return COLD_CLASSES.contains(name)
        ? new Finding(
            WARNING,
            STORAGE_CLASS,
            name + " bills every replaced manifest for a month or more; use STANDARD")
        : new Finding(OK, STORAGE_CLASS, Causes.oneLine(name));
  }

  private static boolean anyIsSet(Object... conditions) {
    return Stream.of(conditions).anyMatch(Objects::nonNull);
  }
}
