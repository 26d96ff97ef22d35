package io.okuri.s3;

import static io.okuri.Finding.Severity.FAILURE;
import static io.okuri.Finding.Severity.OK;
import static io.okuri.Finding.Severity.UNSEEN;
import static io.okuri.Finding.Severity.WARNING;
import static java.util.Objects.requireNonNullElse;

import io.okuri.Finding;
import io.okuri.spi.StoreDescription;
import io.okuri.support.BucketPrefix;
import io.okuri.support.Causes;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;
import software.amazon.awssdk.services.s3.model.ExpirationStatus;
import software.amazon.awssdk.services.s3.model.LifecycleExpiration;
import software.amazon.awssdk.services.s3.model.LifecycleRule;
import software.amazon.awssdk.services.s3.model.LifecycleRuleAndOperator;
import software.amazon.awssdk.services.s3.model.LifecycleRuleFilter;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.TransitionStorageClass;

/** Finds out what the server is, and which of the bucket's settings would harm a queue. */
final class BucketInspector {
  private static final String VERSIONING = "versioning";
  private static final String EXPIRY = "expiry rules";

  private static final List<String> MINIO_CAVEATS =
      List.of(
          "MinIO skips a write's condition while it has lost read quorum, so two writers can both"
              + " win.",
          "MinIO with several server pools checks a write's condition in only one of them.");

  /** An object in these classes cannot be read until it has been restored. */
  private static final Set<TransitionStorageClass> ARCHIVES =
      Set.of(TransitionStorageClass.GLACIER, TransitionStorageClass.DEEP_ARCHIVE);

  private final ClientHandle handle;
  private final BucketPrefix location;
  private final AwsRequestOverrideConfiguration deadline;
  private final S3Errors errors;

  BucketInspector(
      ClientHandle handle,
      BucketPrefix location,
      AwsRequestOverrideConfiguration deadline,
      S3Errors errors) {
    this.handle = handle;
    this.location = location;
    this.deadline = deadline;
    this.errors = errors;
  }

  StoreDescription describe() {
    SdkHttpResponse reply = greet();
    String software = reply.firstMatchingHeader("Server").orElse("an unnamed server");
    List<Finding> findings = new ArrayList<>(look(VERSIONING, this::versioning));
    findings.addAll(look(EXPIRY, this::expiry));
    return new StoreDescription(
        Causes.oneLine(software) + " at " + errors.server(),
        reply.firstMatchingHeader("Date").flatMap(BucketInspector::parseDate),
        findings,
        software.startsWith("MinIO") ? MINIO_CAVEATS : List.of());
  }

  /** Lists one key, which the least policy allows. Being denied shows the server just as well. */
  private SdkHttpResponse greet() {
    try {
      ListObjectsV2Request request =
          ListObjectsV2Request.builder()
              .bucket(location.bucket())
              .prefix(location.root())
              .maxKeys(1)
              .overrideConfiguration(deadline)
              .build();
      return handle.call(s3 -> s3.listObjectsV2(request)).sdkHttpResponse();
    } catch (RuntimeException e) {
      return S3Errors.responseIn(e)
          .filter(reply -> errors.isDenial(e))
          .orElseThrow(() -> errors.translate("describe", "", e));
    }
  }

  private List<Finding> look(String subject, Supplier<List<Finding>> setting) {
    try {
      return setting.get();
    } catch (RuntimeException e) {
      return List.of(new Finding(UNSEEN, subject, errors.whyUnseen(e)));
    }
  }

  private List<Finding> versioning() {
    BucketVersioningStatus status =
        handle
            .call(
                s3 ->
                    s3.getBucketVersioning(
                        get -> get.bucket(location.bucket()).overrideConfiguration(deadline)))
            .status();
    return List.of(
        status == BucketVersioningStatus.ENABLED
            ? new Finding(
                WARNING,
                VERSIONING,
                "on, so every replaced manifest and deleted segment is kept and billed; suspend it,"
                    + " or expire noncurrent versions")
            : new Finding(OK, VERSIONING, "off"));
  }

  private List<Finding> expiry() {
    List<Finding> harms =
        lifecycleRules().stream().filter(this::applies).flatMap(BucketInspector::harm).toList();
    return harms.isEmpty() ? List.of(new Finding(OK, EXPIRY, "none covers the prefix")) : harms;
  }

  private List<LifecycleRule> lifecycleRules() {
    try {
      return handle
          .call(
              s3 ->
                  s3.getBucketLifecycleConfiguration(
                      get -> get.bucket(location.bucket()).overrideConfiguration(deadline)))
          .rules();
    } catch (RuntimeException e) {
      if (errors.hasNoLifecycle(e)) {
        return List.of();
      }
      throw e;
    }
  }

  /** The store writes no tags, so a rule that asks for one never applies. */
  @SuppressWarnings("deprecation") // Old rules have their prefix outside the filter, and still run.
  private boolean applies(LifecycleRule rule) {
    LifecycleRuleFilter filter =
        requireNonNullElse(rule.filter(), LifecycleRuleFilter.builder().build());
    LifecycleRuleAndOperator all =
        requireNonNullElse(filter.and(), LifecycleRuleAndOperator.builder().build());
    return rule.status() == ExpirationStatus.ENABLED
        && filter.tag() == null
        && all.tags().isEmpty()
        && Stream.of(rule.prefix(), filter.prefix(), all.prefix())
            .filter(Objects::nonNull)
            .allMatch(location::overlaps);
  }

  private static Stream<Finding> harm(LifecycleRule rule) {
    LifecycleExpiration expiration = rule.expiration();
    boolean deletes =
        expiration != null && (expiration.days() != null || expiration.date() != null);
    boolean archives =
        rule.transitions().stream()
            .anyMatch(
                move -> move.storageClass() != null && ARCHIVES.contains(move.storageClass()));
    if (!deletes && !archives) {
      return Stream.empty();
    }
    String detail =
        "the rule '%s' covers the prefix and would %s live messages; remove or narrow it"
            .formatted(
                Causes.oneLine(requireNonNullElse(rule.id(), "")), deletes ? "delete" : "archive");
    return Stream.of(new Finding(FAILURE, EXPIRY, detail));
  }

  private static Optional<Instant> parseDate(String header) {
    try {
      return Optional.of(DateTimeFormatter.RFC_1123_DATE_TIME.parse(header, Instant::from));
    } catch (DateTimeException malformed) {
      return Optional.empty();
    }
  }
}
