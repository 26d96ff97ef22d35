package io.okuri.gcs;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.NO_BUCKET;
import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.THROTTLED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;

import io.okuri.StoreException.Kind;
import io.okuri.support.BucketPrefix;
import io.okuri.support.Failure;
import io.okuri.support.Route;
import io.okuri.support.StoreErrors;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;

/** What Cloud Storage's error replies mean, and which of them are really answers. */
final class GcsErrors extends StoreErrors {
  /** A policy's refusal has the status, and may have the reason, of a false condition. */
  private static final Pattern POLICY = Pattern.compile("(?i)constraint|enforcement|polic(y|ies)");

  private static final Pattern REQUESTER_PAYS = Pattern.compile("(?i)requester.pays");

  private volatile boolean served;

  GcsErrors(BucketPrefix location, Route route, Duration timeout) {
    super(location, route, timeout);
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

  static boolean isConditionFailed(IOException e) {
    return e instanceof ErrorReply reply
        && reply.status() == 412
        && (reply.reason().isEmpty() || reply.reason().equals("conditionNotMet"))
        && !POLICY.matcher(reply.text()).find();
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

  @Override
  protected Optional<Failure> diagnoseReply(Throwable e) {
    return e instanceof ErrorReply reply ? Optional.of(diagnose(reply)) : Optional.empty();
  }

  private Failure diagnose(ErrorReply reply) {
    Kind kind = kindOf(reply);
    String answered = answered(reply.summary());
    if (reply.status() == 401) {
      // A token that has run out has by now been renewed, so the next request may well pass.
      return Failure.definite(
          served ? UNAVAILABLE : kind, answered + "; it does not accept the credentials");
    }
    return reply
        .summary()
        .failure(kind, kind == NO_BUCKET ? missing("bucket") : answered + adviceOn(reply, kind));
  }

  private static String adviceOn(ErrorReply reply, Kind kind) {
    if (reply.reason().equals("userProjectMissing")
        || REQUESTER_PAYS.matcher(reply.text()).find()) {
      return "; name the project that pays with project=";
    }
    if (reply.text().contains("serviceusage.services.use")) {
      return "; only a Requester Pays bucket needs project=";
    }
    return kind == FORBIDDEN && reply.status() == 403 && !reply.text().isEmpty()
        ? "; the credentials need storage.objects.get, create, delete and list"
        : "";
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

      // A missing object is an answer and does not come here. A 404 with no reason is a proxy's.
      case 404 -> blamesBucket(reply) || reply.reason().equals("notFound") ? NO_BUCKET : REJECTED;
      // A race with another request, and an upload that was given up.
      case 409, 410 -> UNAVAILABLE;
      default -> reply.summary().kind();
    };
  }

  private static boolean blamesBucket(ErrorReply reply) {
    return reply.text().startsWith("The specified bucket does not exist");
  }

  private static boolean hasStatus(IOException e, int status) {
    return e instanceof ErrorReply reply && reply.status() == status;
  }
}
