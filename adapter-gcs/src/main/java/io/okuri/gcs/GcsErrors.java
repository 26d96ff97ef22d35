package io.okuri.gcs;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.NO_BUCKET;
import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.THROTTLED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.support.Causes.causedBy;
import static io.okuri.support.Causes.oneLine;

import com.google.auth.Retryable;
import io.okuri.Durations;
import io.okuri.StoreException;
import io.okuri.StoreException.Kind;
import io.okuri.gcs.Connection.NoCredentialsException;
import io.okuri.gcs.DeadlineRunner.NotStartedException;
import io.okuri.support.Causes;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.http.conn.ConnectTimeoutException;

/**
 * The one place that knows what statuses and the SDK's exceptions mean: which of them are really
 * answers, whether a failed write may have landed, and what to tell a person about the rest.
 */
final class GcsErrors {
  private record Diagnosis(Kind kind, String explanation) {}

  private final String bucket;
  private final String root;
  private final String server;
  private final Duration timeout;
  private volatile boolean served;

  GcsErrors(String bucket, String root, String server, Duration timeout) {
    this.bucket = bucket;
    this.root = root;
    this.server = server;
    this.timeout = timeout;
  }

  /**
   * Notes a success. It shows that the bucket exists and that the credentials are set up, which
   * changes what a later 404 or 401 means.
   */
  void served() {
    served = true;
  }

  /** A 404 that does not blame the bucket, though it may still be the bucket that is missing. */
  static boolean mayBeAbsent(IOException e) {
    return e instanceof ErrorReply reply && reply.status() == 404 && !blamesBucket(reply);
  }

  /** Only words tell a missing object from other 404s, and Google does not promise its words. */
  static boolean blamesObject(IOException e) {
    return e instanceof ErrorReply reply && reply.text().startsWith("No such object");
  }

  /** "No such object" has been seen for a missing bucket too, so it is not enough by itself. */
  boolean isAbsent(IOException e) {
    return mayBeAbsent(e) && blamesObject(e) && served;
  }

  static boolean isUnchanged(IOException e) {
    return hasStatus(e, 304);
  }

  /** An organization's policy is answered with 412 too. */
  static boolean isConditionFailed(IOException e) {
    return e instanceof ErrorReply reply
        && reply.status() == 412
        && (reply.reason().isEmpty() || reply.reason().equals("conditionNotMet"));
  }

  static boolean isPastTheEnd(IOException e) {
    return hasStatus(e, 416);
  }

  static boolean isThrottled(IOException e) {
    return e instanceof ErrorReply reply && kindOf(reply) == THROTTLED;
  }

  /** True if the server would not show something, though it knows the caller and the bucket. */
  static boolean isWithheld(ErrorReply reply) {
    return reply.status() != 401 && reply.status() != 404 && reply.status() != 407;
  }

  /** True of a failed write unless it never left, or the server turned it down for good. */
  static boolean mayHaveLanded(IOException e) {
    if (e instanceof ErrorReply reply) {
      return kindOf(reply) == UNAVAILABLE || kindOf(reply) == THROTTLED;
    }
    return !(e instanceof NotStartedException
        || e instanceof NoCredentialsException
        || isUnreachable(e)
        || isUntrusted(e));
  }

  StoreException translate(String operation, String key, IOException e) {
    Diagnosis diagnosis = e instanceof ErrorReply reply ? diagnose(reply) : diagnoseExchange(e);
    return new StoreException(
        diagnosis.kind(),
        "cannot %s gs://%s/%s%s: %s"
            .formatted(operation, bucket, root, key, diagnosis.explanation()),
        e);
  }

  String answered(ErrorReply reply) {
    String text = oneLine(reply.text());
    return "%s answered %s%s"
        .formatted(
            server, oneLine("" + reply.getMessage()), text.isEmpty() ? "" : " (" + text + ")");
  }

  private Diagnosis diagnose(ErrorReply reply) {
    Kind kind = kindOf(reply);
    if (kind == NO_BUCKET) {
      return new Diagnosis(
          kind, "the bucket '%s' does not exist at %s; create it first".formatted(bucket, server));
    }
    if (reply.status() == 401) {
      // A token that has run out has by now been renewed, so the next request may well pass.
      return new Diagnosis(
          served ? UNAVAILABLE : kind, answered(reply) + "; it does not accept the credentials");
    }
    return new Diagnosis(kind, answered(reply) + adviceOn(reply, kind));
  }

  private static String adviceOn(ErrorReply reply, Kind kind) {
    if (reply.reason().equals("userProjectMissing")) {
      return "; name the project that pays with project=";
    }
    if (reply.text().contains("serviceusage.services.use")) {
      return "; only a Requester Pays bucket needs project=";
    }
    return kind == FORBIDDEN && reply.status() == 403
        ? "; the credentials need storage.objects.get, create, delete and list"
        : "";
  }

  private Diagnosis diagnoseExchange(IOException e) {
    if (e instanceof NoCredentialsException) {
      return diagnoseCredentials(e);
    }
    String detail = Causes.detail(e);
    if (e instanceof NotStartedException) {
      return new Diagnosis(UNAVAILABLE, detail);
    }
    if (e instanceof ReplyDecoder.UnusableException) {
      return new Diagnosis(REJECTED, "the reply from %s %s".formatted(server, detail));
    }
    if (isUnreachable(e)) {
      return new Diagnosis(UNAVAILABLE, "%s is unreachable (%s)".formatted(server, detail));
    }
    if (isUntrusted(e)) {
      return new Diagnosis(
          REJECTED,
          "the certificate of %s is not trusted (%s); name a private CA with caFile"
              .formatted(server, detail));
    }
    return new Diagnosis(
        UNAVAILABLE,
        causedBy(e, SocketTimeoutException.class)
            ? "%s did not answer in time (timeout=%s)".formatted(server, Durations.format(timeout))
            : "the request to %s failed (%s)".formatted(server, detail));
  }

  /** The credentials' own message is left out, as it may quote what they were reading. */
  private Diagnosis diagnoseCredentials(IOException e) {
    if (served
        || Causes.chain(e).anyMatch(cause -> cause instanceof Retryable r && r.isRetryable())) {
      return new Diagnosis(UNAVAILABLE, "the credentials could not be renewed");
    }
    return new Diagnosis(
        FORBIDDEN,
        "no usable credentials were found; set GOOGLE_APPLICATION_CREDENTIALS, or run 'gcloud auth"
            + " application-default login'");
  }

  private static Kind kindOf(ErrorReply reply) {
    return switch (reply.reason()) {
      case "rateLimitExceeded", "userRateLimitExceeded" -> THROTTLED;
      // These come as 403, but no permission would help.
      case "retentionPolicyNotMet", "objectUnderActiveHold" -> REJECTED;
      default -> kindOfStatus(reply);
    };
  }

  private static Kind kindOfStatus(ErrorReply reply) {
    return switch (reply.status()) {
      // The body was damaged on its way.
      case 400 -> reply.text().startsWith("Provided CRC32C") ? UNAVAILABLE : REJECTED;
      case 401, 403, 407 -> FORBIDDEN;
      // A missing object is an answer and does not come here. A 404 with no reason is a proxy's.
      case 404 -> blamesBucket(reply) || reply.reason().equals("notFound") ? NO_BUCKET : REJECTED;
      // A broken upload, a race with another request, and two ways for an upload to be given up.
      case 408, 409, 410, 499 -> UNAVAILABLE;
      case 429 -> THROTTLED;
      case 501 -> REJECTED;
      default -> reply.status() >= 500 ? UNAVAILABLE : REJECTED;
    };
  }

  private static boolean blamesBucket(ErrorReply reply) {
    return reply.text().startsWith("The specified bucket does not exist");
  }

  private static boolean hasStatus(IOException e, int status) {
    return e instanceof ErrorReply reply && reply.status() == status;
  }

  private static boolean isUnreachable(IOException e) {
    return causedBy(
        e,
        List.of(
            ConnectException.class,
            ConnectTimeoutException.class,
            NoRouteToHostException.class,
            UnknownHostException.class));
  }

  private static boolean isUntrusted(IOException e) {
    return causedBy(e, List.of(CertificateException.class, SSLPeerUnverifiedException.class));
  }
}
