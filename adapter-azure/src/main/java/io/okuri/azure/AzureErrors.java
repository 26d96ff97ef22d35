package io.okuri.azure;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.NO_BUCKET;
import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.THROTTLED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.support.Causes.causedBy;
import static io.okuri.support.Causes.detail;
import static io.okuri.support.Causes.oneLine;
import static java.util.Objects.requireNonNullElse;

import com.azure.core.exception.HttpResponseException;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpResponse;
import io.okuri.Durations;
import io.okuri.StoreException;
import io.okuri.StoreException.Kind;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The one place that knows what the SDK's exceptions mean: which of them are really answers,
 * whether a failed write may have landed, and what to tell a person about the rest.
 */
final class AzureErrors {
  private record Diagnosis(Kind kind, String explanation) {}

  /**
   * What is safe to repeat of an HTTP error. Its body is not, and so nor is the SDK's exception: a
   * proxy's error page quotes the URL, which may hold a signature.
   *
   * @param code Azure's name for the error, or empty
   */
  private record Answer(int status, String code, @Nullable String requestId) {
    private static final HttpHeaderName CODE = HttpHeaderName.fromString("x-ms-error-code");
    private static final Pattern CODE_IN_BODY = Pattern.compile("<Code>(\\w{1,100})</Code>");

    static Optional<Answer> in(Throwable e) {
      if (!(e instanceof HttpResponseException error) || error.getResponse() == null) {
        return Optional.empty();
      }
      HttpResponse reply = error.getResponse();
      Matcher body = CODE_IN_BODY.matcher(String.valueOf(error.getMessage()));
      String code =
          requireNonNullElse(reply.getHeaderValue(CODE), body.find() ? body.group(1) : "");
      return Optional.of(
          new Answer(
              reply.getStatusCode(), code, reply.getHeaderValue(HttpHeaderName.X_MS_REQUEST_ID)));
    }

    boolean is(int status, String code) {
      return this.status == status && this.code.equals(code);
    }

    Kind kind() {
      return switch (code) {
        case "ContainerNotFound", "ContainerBeingDeleted" -> NO_BUCKET;
        case "InvalidAuthenticationInfo" -> FORBIDDEN;
        case "ServerBusy" -> THROTTLED;
        default -> kindOfStatus();
      };
    }

    private Kind kindOfStatus() {
      return switch (status) {
        case 401, 403, 407 -> FORBIDDEN;
        case 408 -> UNAVAILABLE;
        // A lasting conflict, such as an immutability policy, has a code of its own.
        case 409 -> code.isEmpty() ? UNAVAILABLE : REJECTED;
        case 429 -> THROTTLED;
        case 501 -> REJECTED;
        default -> status >= 500 ? UNAVAILABLE : REJECTED;
      };
    }

    @Override
    public String toString() {
      return oneLine(status + " " + code + (requestId == null ? "" : " to request " + requestId));
    }
  }

  private final String container;
  private final String root;
  private final String server;
  private final Duration timeout;

  AzureErrors(String container, String root, String server, Duration timeout) {
    this.container = container;
    this.root = root;
    this.server = server;
    this.timeout = timeout;
  }

  /** Only Azure's own word counts: a bare 404 may be about the container, or come from a proxy. */
  static boolean isAbsent(Throwable e) {
    return Answer.in(e).filter(answer -> answer.is(404, "BlobNotFound")).isPresent();
  }

  static boolean isUnchanged(Throwable e) {
    return Answer.in(e).filter(answer -> answer.status() == 304).isPresent();
  }

  static boolean isPastTheEnd(Throwable e) {
    return Answer.in(e).filter(answer -> answer.status() == 416).isPresent();
  }

  /** Not every 412 is a lost race: a blob that someone has leased answers it to every write. */
  static boolean isConditionFailed(Throwable e) {
    return Answer.in(e)
        .filter(
            answer ->
                answer.is(412, "ConditionNotMet")
                    || answer.is(412, "")
                    || answer.is(409, "BlobAlreadyExists"))
        .isPresent();
  }

  /** True of a failed write unless it never left, or the server turned it down for good. */
  static boolean mayHaveLanded(Throwable e) {
    Optional<Answer> answer = Answer.in(e);
    if (answer.isPresent()) {
      Kind kind = answer.get().kind();
      // The SDK also throws for a success that it did not expect, such as 200 in place of 201.
      return kind == UNAVAILABLE || kind == THROTTLED || answer.get().status() < 300;
    }
    return !(e instanceof Connection.ClosedException
        || e instanceof NoRetryPipeline.UnsignedException
        || isUnreachable(e)
        || causedBy(e, CertificateException.class));
  }

  StoreException translate(String operation, String key, Throwable e) {
    Optional<Answer> answer = Answer.in(e);
    Diagnosis diagnosis = answer.map(this::diagnoseAnswer).orElseGet(() -> diagnoseExchange(e));
    return new StoreException(
        diagnosis.kind(),
        "cannot %s azure://%s/%s: %s"
            .formatted(operation, container, root + key, diagnosis.explanation()),
        answer.isPresent() ? null : e);
  }

  private Diagnosis diagnoseAnswer(Answer answer) {
    String answered = server + " answered " + answer;
    String explanation =
        switch (answer.code()) {
          case "ContainerNotFound" ->
              "the container '%s' does not exist at %s; create it first"
                  .formatted(container, server);
          case "AuthenticationFailed", "InvalidAuthenticationInfo", "AuthorizationFailure" ->
              ("%s does not accept the credentials (%s); check the key, signature or token, this"
                      + " machine's clock, and the account's network rules")
                  .formatted(server, answer.code());
          case "AuthorizationPermissionMismatch" ->
              answered
                  + "; the credentials need the role Storage Blob Data Contributor, or a signature"
                  + " that allows read, write, delete and list";
          case "LeaseIdMissing" -> answered + "; break the lease that another program has on it";
          default -> answered;
        };
    return new Diagnosis(answer.kind(), explanation);
  }

  private Diagnosis diagnoseExchange(Throwable e) {
    if (e instanceof Connection.ClosedException) {
      return new Diagnosis(REJECTED, "the store is closed");
    }
    if (e instanceof NoRetryPipeline.UnsignedException unsigned) {
      // The credential's own message is left out, as it may quote what it was reading.
      return unsigned.signedBefore()
          ? new Diagnosis(UNAVAILABLE, "the credentials could not be renewed")
          : new Diagnosis(
              FORBIDDEN,
              "no usable credentials were found; set %s, run 'az login', or use a managed identity"
                  .formatted(AzureCredentials.VARIABLE));
    }
    if (e instanceof ReplyDecoder.UnusableException) {
      return new Diagnosis(REJECTED, "the reply from %s %s".formatted(server, e.getMessage()));
    }
    if (isUnreachable(e)) {
      return new Diagnosis(UNAVAILABLE, "%s is unreachable (%s)".formatted(server, whyNot(e)));
    }
    if (causedBy(e, CertificateException.class)) {
      return new Diagnosis(
          REJECTED,
          "the certificate of %s is not trusted (%s); name a private CA with caFile"
              .formatted(server, detail(e)));
    }
    if (causedBy(e, TimeoutException.class)) {
      return new Diagnosis(
          UNAVAILABLE,
          "%s did not answer in time (timeout=%s)".formatted(server, Durations.format(timeout)));
    }
    return new Diagnosis(
        UNAVAILABLE,
        causedBy(e, InterruptedException.class)
            ? "the thread was interrupted"
            : "the request to %s failed (%s)".formatted(server, detail(e)));
  }

  private static boolean isUnreachable(Throwable e) {
    return causedBy(e, List.of(ConnectException.class, UnknownHostException.class));
  }

  /** The JDK's client leaves most of its failures to connect without a message. */
  private static String whyNot(Throwable e) {
    if (causedBy(e, List.of(UnresolvedAddressException.class, UnknownHostException.class))) {
      return "no such host";
    }
    return causedBy(e, HttpConnectTimeoutException.class)
        ? "connecting timed out"
        : "no connection";
  }
}
