package io.okuri.minio;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.NO_BUCKET;
import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.THROTTLED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.support.Causes.cause;
import static io.okuri.support.Causes.causedBy;
import static java.util.Objects.requireNonNullElse;

import io.minio.errors.XmlParserException;
import io.minio.messages.DeleteResult;
import io.okuri.Durations;
import io.okuri.StoreException;
import io.okuri.StoreException.Kind;
import io.okuri.support.Causes;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLPeerUnverifiedException;
import okhttp3.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The one place that knows what a request's exceptions mean: which of them are really answers,
 * whether a failed write may have landed, and what to tell a person about the rest.
 */
final class MinioErrors {
  private static final List<Class<? extends Exception>> NO_CONNECTION =
      List.of(ConnectException.class, NoRouteToHostException.class, UnknownHostException.class);
  private static final List<Class<? extends Exception>> UNTRUSTED_SERVER =
      List.of(CertificateException.class, SSLPeerUnverifiedException.class);
  private static final List<Class<? extends Exception>> NOT_ATTEMPTED =
      List.of(Connection.NoCredentialsException.class, Connection.ClosedException.class);

  private record Diagnosis(Kind kind, String explanation) {}

  private final BucketPrefix location;
  private final String server;
  private final Duration timeout;

  MinioErrors(BucketPrefix location, String server, Duration timeout) {
    this.location = location;
    this.server = server;
    this.timeout = timeout;
  }

  /** Only MinIO's own word counts: a bare 404 may be about the bucket, or come from a proxy. */
  static boolean isAbsent(Exception e) {
    return withCode(e, "NoSuchKey").isPresent();
  }

  static boolean isAbsent(DeleteResult.Error failure) {
    return "NoSuchKey".equals(failure.code());
  }

  static boolean isUnchanged(Exception e) {
    return hasStatus(e, 304);
  }

  static boolean isConditionFailed(Exception e) {
    return hasStatus(e, 412);
  }

  static boolean isPastTheEnd(Exception e) {
    return hasStatus(e, 416);
  }

  static boolean hasNoLifecycle(Exception e) {
    return withCode(e, "NoSuchLifecycleConfiguration").isPresent();
  }

  /** The server's reply, if it knows the credentials and does not let them do this. */
  static Optional<Headers> denial(Exception e) {
    return withCode(e, "AccessDenied").map(ErrorReplyException::headers);
  }

  /** True of a failed write unless it never left, or the server turned it down for good. */
  static boolean mayHaveLanded(Exception e) {
    return answer(e)
        .map(MinioErrors::kindOf)
        .map(kind -> kind == UNAVAILABLE || kind == THROTTLED)
        .orElseGet(
            () ->
                !neverConnected(e)
                    && !causedBy(e, UNTRUSTED_SERVER)
                    && !causedBy(e, NOT_ATTEMPTED));
  }

  StoreException translate(String operation, String key, Exception e) {
    return failure(operation, location.root() + key, diagnose(e), e);
  }

  String explain(Exception e) {
    return diagnose(e).explanation();
  }

  /** Translates the failure of one key in a batch, which has a code but no status of its own. */
  StoreException translateDelete(DeleteResult.Error failure) {
    String code = requireNonNullElse(failure.code(), "");
    Diagnosis diagnosis =
        new Diagnosis(kindOf(code).orElse(REJECTED), server + " answered " + Causes.oneLine(code));
    return failure(
        "delete", requireNonNullElse(failure.objectName(), location.root()), diagnosis, null);
  }

  private StoreException failure(
      String operation, String fullKey, Diagnosis diagnosis, @Nullable Throwable cause) {
    String message =
        "cannot " + operation + " " + location.urlOf(fullKey) + ": " + diagnosis.explanation();
    return new StoreException(diagnosis.kind(), message, cause);
  }

  private Diagnosis diagnose(Exception e) {
    return cause(e, Connection.NoCredentialsException.class)
        .map(MinioErrors::diagnoseCredentials)
        .or(() -> answer(e).map(answer -> new Diagnosis(kindOf(answer), explainAnswer(answer))))
        .orElseGet(() -> diagnoseExchange(e));
  }

  private String explainAnswer(ErrorReplyException answer) {
    String answered = server + " answered " + answer.getMessage();
    return switch (answer.code()) {
      case "NoSuchBucket" ->
          "the bucket '%s' does not exist at %s; create it first"
              .formatted(location.bucket(), server);
      case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidTokenId", "ExpiredToken" ->
          "%s does not accept the credentials (%s); check the access key, its secret and any session token"
              .formatted(server, answer.code());
      case "AccessDenied" ->
          answered + "; the credentials need s3:GetObject, PutObject, DeleteObject and ListBucket";
      case "AuthorizationHeaderMalformed" -> answered + "; set region= to the server's region";
      case "RequestTimeTooSkewed" -> answered + "; set this host's clock, or the server's";
      default -> answered;
    };
  }

  /** A provider's own message is left out, as it may quote what the provider was reading. */
  private static Diagnosis diagnoseCredentials(Connection.NoCredentialsException missing) {
    return missing.foundBefore()
        ? new Diagnosis(UNAVAILABLE, "the credentials could not be renewed")
        : new Diagnosis(
            FORBIDDEN, "no credentials were found; set MINIO_ACCESS_KEY and MINIO_SECRET_KEY");
  }

  private Diagnosis diagnoseExchange(Exception e) {
    String detail = Causes.detail(e);
    if (cause(e, Connection.ClosedException.class).isPresent()) {
      return new Diagnosis(REJECTED, "the store is closed");
    }
    if (cause(e, ReplyDecoder.UnusableException.class).isPresent()) {
      return new Diagnosis(REJECTED, "the reply from " + server + " " + detail);
    }
    if (cause(e, XmlParserException.class).isPresent()) {
      return new Diagnosis(REJECTED, "the reply from " + server + " is not what MinIO sends");
    }
    if (neverConnected(e)) {
      return new Diagnosis(UNAVAILABLE, server + " is unreachable (" + detail + ")");
    }
    if (causedBy(e, UNTRUSTED_SERVER)) {
      String advice = "the certificate of %s is not trusted (%s); name a private CA with caFile";
      return new Diagnosis(REJECTED, advice.formatted(server, detail));
    }
    if (cause(e, InterruptedIOException.class).isPresent()) {
      String late = server + " did not answer in time (timeout=" + Durations.format(timeout) + ")";
      return new Diagnosis(
          UNAVAILABLE,
          Thread.currentThread().isInterrupted() ? "the thread was interrupted" : late);
    }
    return new Diagnosis(UNAVAILABLE, "the request to " + server + " failed (" + detail + ")");
  }

  private static Kind kindOf(ErrorReplyException answer) {
    return kindOf(answer.code()).orElseGet(() -> kindOfStatus(answer));
  }

  /** The codes that say more than their status does, and those met inside a batch delete. */
  private static Optional<Kind> kindOf(String code) {
    return Optional.ofNullable(
        switch (code) {
          case "NoSuchBucket" -> NO_BUCKET;
          case "AccessDenied", "ExpiredToken", "InvalidTokenId" -> FORBIDDEN;
          // Also MinIO's words for a lost quorum, after which a write may or may not stand.
          case "SlowDown", "SlowDownRead", "SlowDownWrite" -> THROTTLED;
          // A 409 for a race with another request. The key may well be absent.
          case "ConditionalRequestConflict", "OperationAborted" -> UNAVAILABLE;
          // The body was held up or damaged on its way.
          case "RequestTimeout",
              "IncompleteBody",
              "BadDigest",
              "XAmzContentSHA256Mismatch",
              "XAmzContentChecksumMismatch" ->
              UNAVAILABLE;
          // It passes once a clock is set, or if the request was only held up for a long time.
          case "RequestTimeTooSkewed" -> UNAVAILABLE;
          case "InternalError", "ServiceUnavailable" -> UNAVAILABLE;
          default -> null;
        });
  }

  private static Kind kindOfStatus(ErrorReplyException answer) {
    return switch (answer.status()) {
      case 401, 403, 407 -> FORBIDDEN;
      // MinIO answers 499 when it takes the client to have gone, whatever it had done by then.
      case 408, 499 -> UNAVAILABLE;
      // A conflict that is not a race has a code of its own.
      case 409 -> answer.code().isEmpty() ? UNAVAILABLE : REJECTED;
      case 429 -> THROTTLED;
      default -> answer.status() >= 500 && answer.status() != 501 ? UNAVAILABLE : REJECTED;
    };
  }

  /** Only its words tell a timeout while connecting from one after the request was sent. */
  private static boolean neverConnected(Exception e) {
    return causedBy(e, NO_CONNECTION)
        || cause(e, SocketTimeoutException.class)
            .filter(timeout -> "connect timed out".equalsIgnoreCase(timeout.getMessage()))
            .isPresent();
  }

  private static Optional<ErrorReplyException> answer(Exception e) {
    return cause(e, ErrorReplyException.class);
  }

  private static Optional<ErrorReplyException> withCode(Exception e, String code) {
    return answer(e).filter(answer -> answer.code().equals(code));
  }

  private static boolean hasStatus(Exception e, int status) {
    return answer(e).filter(answer -> answer.status() == status).isPresent();
  }
}
