package io.okuri.support;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.NO_BUCKET;
import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.THROTTLED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static java.util.Objects.requireNonNullElse;

import io.okuri.StoreException.Kind;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the error replies of S3's API mean, whichever SDK has read them. */
public abstract class S3ApiErrors extends StoreErrors {
  private final S3Dialect dialect;

  /** For one store, on a server that speaks {@code dialect}. */
  protected S3ApiErrors(S3Dialect dialect, BucketPrefix location, Route route, Duration timeout) {
    super(location, route, timeout);
    this.dialect = dialect;
  }

  /** The server's error reply. Empty if {@code e} is not one. */
  protected abstract Optional<HttpError> replyIn(Throwable e);

  /** A header of the server's error reply. */
  protected abstract Optional<String> headerIn(Throwable e, String name);

  /** Only S3's own word counts: a bare 404 may be about the bucket, or come from a proxy. */
  public final boolean isAbsent(Throwable e) {
    return hasCode(e, "NoSuchKey");
  }

  /** Whether a conditional read found the version that it knew. */
  public final boolean isUnchanged(Throwable e) {
    return hasStatus(e, 304);
  }

  /** Whether a write's condition was false, which for a replace it is if the key is absent. */
  public final boolean isRefusal(Throwable e, boolean replacing) {
    return hasStatus(e, 412) || (replacing && isAbsent(e));
  }

  /** Whether a range starts after the object's last byte. */
  public final boolean isPastTheEnd(Throwable e) {
    return hasStatus(e, 416);
  }

  /** Whether the bucket has no lifecycle rules to read. */
  public final boolean hasNoLifecycle(Throwable e) {
    return hasCode(e, "NoSuchLifecycleConfiguration");
  }

  /** Whether the server knows the credentials, and does not let them do this. */
  public final boolean isDenial(Throwable e) {
    return hasCode(e, "AccessDenied");
  }

  /** Why a bucket's setting could not be read. */
  public final String whyUnseen(Throwable e) {
    return isDenial(e)
        ? "not allowed; reading the bucket's settings needs " + dialect.settingsAccess()
        : explain(e);
  }

  /** Throws for a key that failed inside a batch delete, unless it was only absent. */
  public final void requireDeleted(
      @Nullable String fullKey, @Nullable String code, @Nullable String message) {
    // The batch is answered with 200 even if every key in it failed.
    HttpError reply =
        new HttpError(200, requireNonNullElse(code, ""), requireNonNullElse(message, ""));
    if (!reply.code().equals("NoSuchKey")) {
      String root = location().root();
      String key =
          fullKey != null && fullKey.startsWith(root) ? fullKey.substring(root.length()) : "";
      throw exception("delete", key, diagnose(reply, Optional.empty()), null);
    }
  }

  @Override
  protected final Optional<Failure> diagnoseReply(Throwable e) {
    return replyIn(e).map(reply -> diagnose(reply, headerIn(e, "x-amz-bucket-region")));
  }

  private Failure diagnose(HttpError reply, Optional<String> region) {
    String setRegion =
        region
            .map(name -> "; set region=" + Causes.oneLine(name))
            .orElse("; set region= to the bucket's region");
    String explanation =
        switch (reply.code()) {
          case "NoSuchBucket" -> missing("bucket");
          case "InvalidAccessKeyId",
              "SignatureDoesNotMatch",
              "InvalidToken",
              "InvalidTokenId",
              "ExpiredToken",
              "Unauthorized" ->
              "%s does not accept the credentials (%s); check the access key, its secret and any session token"
                  .formatted(server(), reply.code());
          case "AccessDenied" ->
              answered(reply) + "; the credentials need " + dialect.objectAccess();
          case "PermanentRedirect",
              "TemporaryRedirect",
              "AuthorizationHeaderMalformed",
              "IllegalLocationConstraintException",
              "InvalidRegion" ->
              answered(reply) + (dialect.hasRegions() ? setRegion : "");
          case "RequestTimeTooSkewed" ->
              answered(reply) + "; set this host's clock, or the server's";
          default -> answered(reply);
        };
    Kind kind = kindOf(reply);
    boolean mayBeMisdirected =
        reply.code().equals("AccessDenied") || (kind == REJECTED && reply.status() >= 400);
    return reply.failure(kind, explanation + (mayBeMisdirected ? adviceOnEndpoint("bucket") : ""));
  }

  /** The codes that say more than their status does, and those met inside a batch delete. */
  private static Kind kindOf(HttpError reply) {
    return switch (reply.code()) {
      case "NoSuchBucket" -> NO_BUCKET;
      case "AccessDenied",
          "ExpiredToken",
          "InvalidToken",
          "InvalidTokenId",
          "TokenRefreshRequired" ->
          FORBIDDEN;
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
      default -> reply.kind();
    };
  }

  private boolean hasCode(Throwable e, String code) {
    return replyIn(e).filter(reply -> reply.code().equals(code)).isPresent();
  }

  private boolean hasStatus(Throwable e, int status) {
    return replyIn(e).filter(reply -> reply.status() == status).isPresent();
  }
}
