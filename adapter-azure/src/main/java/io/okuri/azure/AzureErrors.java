package io.okuri.azure;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.NO_BUCKET;
import static io.okuri.StoreException.Kind.THROTTLED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;

import com.azure.core.exception.HttpResponseException;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpResponse;
import io.okuri.StoreException.Kind;
import io.okuri.support.BucketPrefix;
import io.okuri.support.Causes;
import io.okuri.support.Failure;
import io.okuri.support.HttpError;
import io.okuri.support.Route;
import io.okuri.support.StoreErrors;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the Blob service's error replies mean, and which of them are really answers. */
final class AzureErrors extends StoreErrors {
  private static final HttpHeaderName CODE = HttpHeaderName.fromString("x-ms-error-code");
  private static final Pattern CODE_IN_BODY = Pattern.compile("<Code>(\\w{1,100})</Code>");

  AzureErrors(BucketPrefix location, Route route, Duration timeout) {
    super(location, route, timeout);
  }

  /** Only Azure's own word counts: a bare 404 may be about the container, or come from a proxy. */
  static boolean isAbsent(Throwable e) {
    return is(e, 404, "BlobNotFound");
  }

  static boolean isUnchanged(Throwable e) {
    return replyIn(e).filter(reply -> reply.status() == 304).isPresent();
  }

  static boolean isPastTheEnd(Throwable e) {
    return replyIn(e).filter(reply -> reply.status() == 416).isPresent();
  }

  /** Not every 412 is a lost race: a blob that someone has leased answers it to every write. */
  static boolean isConditionFailed(Throwable e) {
    return is(e, 412, "ConditionNotMet") || is(e, 412, "") || is(e, 409, "BlobAlreadyExists");
  }

  @Override
  protected Optional<Failure> diagnoseReply(Throwable e) {
    return replyIn(e).map(reply -> reply.failure(kindOf(reply), explainReply(reply)));
  }

  /** The SDK's exception has the reply's body, and a proxy's error page quotes a signed URL. */
  @Override
  protected @Nullable Throwable safeCause(Throwable e) {
    return replyIn(e).isPresent() ? null : e;
  }

  private String explainReply(HttpError reply) {
    return switch (reply.code()) {
      case "ContainerNotFound" -> missing("container");
      case "AuthenticationFailed", "InvalidAuthenticationInfo", "AuthorizationFailure" ->
          ("%s does not accept the credentials (%s); check the key, signature or token, this"
                  + " machine's clock, and the account's network rules")
              .formatted(server(), reply.code());
      case "AuthorizationPermissionMismatch" ->
          answered(reply)
              + "; the credentials need the role Storage Blob Data Contributor, or a signature"
              + " that allows read, write, delete and list";
      case "KeyBasedAuthenticationNotPermitted" ->
          answered(reply) + "; the account takes no key, so unset " + AzureCredentials.VARIABLE;
      case "LeaseIdMissing" -> answered(reply) + "; break the lease that another program has on it";
      default ->
          answered(reply)
              + (reply.status() == 400 || reply.status() == 404
                  ? adviceOnEndpoint("container")
                  : "");
    };
  }

  private static Kind kindOf(HttpError reply) {
    return switch (reply.code()) {
      case "ContainerNotFound", "ContainerBeingDeleted" -> NO_BUCKET;
      case "InvalidAuthenticationInfo" -> FORBIDDEN;
      case "ServerBusy" -> THROTTLED;
      // The body was damaged on its way.
      case "Md5Mismatch" -> UNAVAILABLE;
      default -> reply.kind();
    };
  }

  private static boolean is(Throwable e, int status, String code) {
    return replyIn(e)
        .filter(reply -> reply.status() == status && reply.code().equals(code))
        .isPresent();
  }

  private static Optional<HttpError> replyIn(Throwable e) {
    if (!(e instanceof HttpResponseException error) || error.getResponse() == null) {
      return Optional.empty();
    }
    HttpResponse reply = error.getResponse();
    String code = reply.getHeaderValue(CODE);
    String requestId = reply.getHeaderValue(HttpHeaderName.X_MS_REQUEST_ID);
    return Optional.of(
        new HttpError(
            reply.getStatusCode(),
            code != null ? code : Causes.find(e, CODE_IN_BODY).orElse(""),
            requestId == null ? "" : "request " + requestId));
  }
}
