package io.okuri.s3;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.NO_BUCKET;
import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.THROTTLED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.support.Causes.cause;
import static io.okuri.support.Causes.causedBy;
import static io.okuri.support.Causes.oneLine;
import static java.util.Objects.requireNonNullElse;

import io.okuri.Durations;
import io.okuri.StoreException;
import io.okuri.StoreException.Kind;
import io.okuri.support.Causes;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * The one place that knows what the SDK's exceptions mean: which of them are really answers,
 * whether a failed write may have landed, and what to tell a person about the rest.
 */
final class S3Errors {
  private static final List<Class<? extends Exception>> NO_CONNECTION =
      List.of(
          ConnectException.class,
          ConnectTimeoutException.class,
          NoRouteToHostException.class,
          UnknownHostException.class);
  private static final List<Class<? extends Exception>> UNTRUSTED_SERVER =
      List.of(CertificateException.class, SSLPeerUnverifiedException.class);
  private static final List<Class<? extends Exception>> TIMEOUT =
      List.of(ApiCallTimeoutException.class, SocketTimeoutException.class);

  private record Diagnosis(Kind kind, String explanation) {}

  private final BucketPrefix location;
  private final String server;
  private final Duration timeout;

  S3Errors(BucketPrefix location, String server, Duration timeout) {
    this.location = location;
    this.server = server;
    this.timeout = timeout;
  }

  /** Only S3's own word counts: a bare 404 may be about the bucket, or come from a proxy. */
  static boolean isAbsent(RuntimeException e) {
    return e instanceof S3Exception answer && codeOf(answer).equals("NoSuchKey");
  }

  static boolean isAbsent(S3Error failure) {
    return "NoSuchKey".equals(failure.code());
  }

  static boolean isUnchanged(RuntimeException e) {
    return hasStatus(e, 304);
  }

  static boolean isConditionFailed(RuntimeException e) {
    return hasStatus(e, 412);
  }

  static boolean isPastTheEnd(RuntimeException e) {
    return hasStatus(e, 416);
  }

  static boolean hasNoLifecycle(RuntimeException e) {
    return e instanceof S3Exception answer && codeOf(answer).equals("NoSuchLifecycleConfiguration");
  }

  /** The server's reply, if it knows the credentials and does not let them do this. */
  static Optional<SdkHttpResponse> denial(RuntimeException e) {
    return e instanceof S3Exception answer && codeOf(answer).equals("AccessDenied")
        ? Optional.ofNullable(answer.awsErrorDetails().sdkHttpResponse())
        : Optional.empty();
  }

  /** True of a failed write unless it never left, or the server turned it down for good. */
  boolean mayHaveLanded(RuntimeException e) {
    if (e instanceof SdkException failure && requireNonNullElse(failure.numAttempts(), 1) > 1) {
      return true; // A lent client tried again, and this is only how its last try ended.
    }
    if (e instanceof S3Exception answer) {
      Kind kind = kindOf(answer);
      return kind == UNAVAILABLE || kind == THROTTLED;
    }
    return !causedBy(e, NO_CONNECTION)
        && !causedBy(e, UNTRUSTED_SERVER)
        && diagnoseCredentials(e).isEmpty();
  }

  StoreException translate(String operation, String key, RuntimeException e) {
    return failure(operation, location.root() + key, diagnose(e), e);
  }

  String explain(RuntimeException e) {
    return diagnose(e).explanation();
  }

  /** Translates the failure of one key in a batch, which has a code but no status of its own. */
  StoreException translateDelete(S3Error failure) {
    String code = requireNonNullElse(failure.code(), "");
    Diagnosis diagnosis =
        new Diagnosis(kindOf(code).orElse(REJECTED), answered(code, failure.message()));
    return failure("delete", failure.key(), diagnosis, null);
  }

  private StoreException failure(
      String operation, String fullKey, Diagnosis diagnosis, @Nullable Throwable cause) {
    return new StoreException(
        diagnosis.kind(),
        "cannot %s %s: %s".formatted(operation, location.urlOf(fullKey), diagnosis.explanation()),
        cause);
  }

  private Diagnosis diagnose(RuntimeException e) {
    return e instanceof S3Exception answer
        ? diagnoseAnswer(answer)
        : diagnoseCredentials(e).orElseGet(() -> diagnoseExchange(e));
  }

  private Diagnosis diagnoseAnswer(S3Exception answer) {
    String code = codeOf(answer);
    String answered =
        answered(
            (answer.statusCode() + " " + code).strip(),
            code.isEmpty() ? null : answer.awsErrorDetails().errorMessage());
    String explanation =
        switch (code) {
          case "NoSuchBucket" ->
              "the bucket '%s' does not exist at %s; create it first"
                  .formatted(location.bucket(), server);
          case "InvalidAccessKeyId",
              "SignatureDoesNotMatch",
              "InvalidToken",
              "ExpiredToken",
              "Unauthorized" ->
              "%s does not accept the credentials (%s); check the access key, its secret and any session token"
                  .formatted(server, code);
          case "AccessDenied" ->
              answered + "; the credentials need " + location.dialect().objectAccess();
          case "PermanentRedirect", "AuthorizationHeaderMalformed" ->
              answered
                  + header(answer, "x-amz-bucket-region")
                      .map("; set region=%s"::formatted)
                      .orElse("");
          default -> answered;
        };
    return new Diagnosis(kindOf(answer), explanation);
  }

  /** A provider's own message is left out, as it may quote what the provider was reading. */
  private Optional<Diagnosis> diagnoseCredentials(RuntimeException e) {
    Diagnosis none =
        new Diagnosis(
            FORBIDDEN, "no credentials were found; " + location.dialect().credentialsAdvice());
    Optional<CredentialsWrapper.MissingException> missing =
        cause(e, CredentialsWrapper.MissingException.class);
    if (missing.isPresent()) {
      return Optional.of(
          missing.get().foundBefore()
              ? new Diagnosis(UNAVAILABLE, "the credentials could not be renewed")
              : none);
    }
    // A lent client asks its providers directly, and the SDK has no type for their failure.
    boolean lentHasNone = String.valueOf(e.getMessage()).startsWith("Unable to load credentials");
    return lentHasNone ? Optional.of(none) : Optional.empty();
  }

  private Diagnosis diagnoseExchange(RuntimeException e) {
    String detail = Causes.detail(e);
    if (cause(e, ReplyDecoder.UnusableException.class).isPresent()) {
      return new Diagnosis(REJECTED, "the reply from %s %s".formatted(server, detail));
    }
    if (causedBy(e, NO_CONNECTION)) {
      return new Diagnosis(UNAVAILABLE, "%s is unreachable (%s)".formatted(server, detail));
    }
    if (causedBy(e, UNTRUSTED_SERVER)) {
      return new Diagnosis(
          REJECTED,
          "the certificate of %s is not trusted (%s); name a private CA with caFile"
              .formatted(server, detail));
    }
    if (causedBy(e, TIMEOUT)) {
      return new Diagnosis(
          UNAVAILABLE,
          "%s did not answer in time (timeout=%s)".formatted(server, Durations.format(timeout)));
    }
    if (e instanceof AbortedException) {
      return new Diagnosis(UNAVAILABLE, "the thread was interrupted");
    }
    return new Diagnosis(UNAVAILABLE, "the request to %s failed (%s)".formatted(server, detail));
  }

  private static Kind kindOf(S3Exception answer) {
    return kindOf(codeOf(answer)).orElseGet(() -> kindOfStatus(answer));
  }

  /** The codes that say more than their status does, and those met inside a batch delete. */
  private static Optional<Kind> kindOf(String code) {
    return Optional.ofNullable(
        switch (code) {
          case "NoSuchBucket" -> NO_BUCKET;
          case "AccessDenied", "ExpiredToken", "InvalidToken", "TokenRefreshRequired" -> FORBIDDEN;
          case "SlowDown", "SlowDownRead", "SlowDownWrite" -> THROTTLED;
          // A 409 for a race with another request. The key may well be absent.
          case "ConditionalRequestConflict", "OperationAborted" -> UNAVAILABLE;
          // The body was held up or damaged on its way.
          case "RequestTimeout", "IncompleteBody", "BadDigest", "XAmzContentSHA256Mismatch" ->
              UNAVAILABLE;
          // The SDK signs its next request by the server's clock.
          case "RequestTimeTooSkewed" -> UNAVAILABLE;
          case "InternalError", "ServiceUnavailable" -> UNAVAILABLE;
          default -> null;
        });
  }

  private static Kind kindOfStatus(S3Exception answer) {
    boolean explained = !codeOf(answer).isEmpty();
    return switch (answer.statusCode()) {
      case 401, 403, 407 -> FORBIDDEN;
      // S3 always explains a 404, so one in XML with no code was cut short.
      case 404 -> !explained && isXml(answer) ? UNAVAILABLE : REJECTED;
      case 408 -> UNAVAILABLE;
      // A conflict that is not a race, such as a lock on the bucket, has a code of its own.
      case 409 -> explained ? REJECTED : UNAVAILABLE;
      case 429 -> THROTTLED;
      case 501 -> REJECTED;
      default -> answer.statusCode() >= 500 ? UNAVAILABLE : REJECTED;
    };
  }

  private String answered(String answer, @Nullable String message) {
    return "%s answered %s%s"
        .formatted(server, oneLine(answer), message == null ? "" : " (" + oneLine(message) + ")");
  }

  private static boolean hasStatus(RuntimeException e, int status) {
    return e instanceof S3Exception answer && answer.statusCode() == status;
  }

  private static String codeOf(S3Exception answer) {
    return Optional.ofNullable(answer.awsErrorDetails()).map(AwsErrorDetails::errorCode).orElse("");
  }

  private static boolean isXml(S3Exception answer) {
    return header(answer, "Content-Type").filter(type -> type.contains("/xml")).isPresent();
  }

  private static Optional<String> header(S3Exception answer, String name) {
    return Optional.ofNullable(answer.awsErrorDetails())
        .map(AwsErrorDetails::sdkHttpResponse)
        .flatMap(reply -> reply.firstMatchingHeader(name));
  }
}
