package io.okuri.minio;

import static io.okuri.Finding.Severity.FAILURE;
import static io.okuri.Finding.Severity.OK;
import static io.okuri.Finding.Severity.UNSEEN;
import static io.okuri.Finding.Severity.WARNING;
import static java.util.Objects.requireNonNullElse;

import io.minio.GetBucketLifecycleArgs;
import io.minio.GetBucketVersioningArgs;
import io.minio.ListObjectsV2Args;
import io.minio.messages.VersioningConfiguration;
import io.okuri.Finding;
import io.okuri.spi.StoreDescription;
import io.okuri.support.BucketPrefix;
import io.okuri.support.Causes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import okhttp3.Headers;
import okhttp3.Response;

/** Finds out what the server is, and which of the bucket's settings would harm a queue. */
final class BucketInspector {
  private static final String VERSIONING = "versioning";
  private static final String EXPIRY = "expiry rules";

  private static final List<String> CAVEATS =
      List.of(
          "MinIO skips a write's condition while it has lost read quorum, so two writers can both"
              + " win.",
          "MinIO with several server pools checks a write's condition in only one of them.");

  private final Connection connection;
  private final BucketPrefix location;
  private final MinioErrors errors;

  BucketInspector(Connection connection, BucketPrefix location, MinioErrors errors) {
    this.connection = connection;
    this.location = location;
    this.errors = errors;
  }

  StoreDescription describe() {
    Headers reply = greet();
    String software = requireNonNullElse(reply.get("Server"), "an unnamed server");
    List<Finding> findings = new ArrayList<>(look(VERSIONING, this::versioning));
    findings.addAll(look(EXPIRY, this::expiry));
    return new StoreDescription(
        Causes.oneLine(software) + " at " + errors.server(),
        Optional.ofNullable(reply.getInstant("Date")),
        findings,
        CAVEATS);
  }

  /** Lists one key, which the least policy allows. Being denied shows the server just as well. */
  private Headers greet() {
    ListObjectsV2Args request =
        ListObjectsV2Args.builder()
            .bucket(location.bucket())
            .prefix(location.root())
            .maxKeys(1)
            .build();
    try {
      return ReplyDecoder.parsed(connection.listObjectsV2(request)).headers();
    } catch (RuntimeException e) {
      return MinioErrors.headersIn(e)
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
    GetBucketVersioningArgs request =
        GetBucketVersioningArgs.builder().bucket(location.bucket()).build();
    VersioningConfiguration versioning =
        ReplyDecoder.parsed(connection.getBucketVersioning(request));
    if (versioning.status() != VersioningConfiguration.Status.ENABLED) {
      return List.of(new Finding(OK, VERSIONING, "off"));
    }
    String detail =
        "on, so every replaced manifest and deleted segment is kept; suspend it, or expire"
            + " noncurrent versions";
    return List.of(new Finding(WARNING, VERSIONING, detail));
  }

  private List<Finding> expiry() {
    String harm =
        "the rule '%s' covers the prefix and would delete live messages; remove or narrow it";
    List<Finding> harms =
        expiryRules().stream()
            .filter(rule -> location.overlaps(rule.prefix()))
            .map(rule -> new Finding(FAILURE, EXPIRY, harm.formatted(Causes.oneLine(rule.id()))))
            .toList();
    return harms.isEmpty() ? List.of(new Finding(OK, EXPIRY, "none covers the prefix")) : harms;
  }

  private List<ExpiryRule> expiryRules() {
    GetBucketLifecycleArgs bucket =
        GetBucketLifecycleArgs.builder().bucket(location.bucket()).build();
    try (Response reply = connection.getSetting(bucket, "lifecycle")) {
      return ExpiryRule.allIn(reply.body().bytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (RuntimeException e) {
      if (errors.hasNoLifecycle(e)) {
        return List.of();
      }
      throw e;
    }
  }
}
