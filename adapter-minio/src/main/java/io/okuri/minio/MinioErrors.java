package io.okuri.minio;

import io.okuri.support.BucketPrefix;
import io.okuri.support.Causes;
import io.okuri.support.HttpError;
import io.okuri.support.Route;
import io.okuri.support.S3ApiErrors;
import io.okuri.support.S3Dialect;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import okhttp3.Headers;

/** Finds the server's reply in a request's exceptions. */
final class MinioErrors extends S3ApiErrors {
  static final S3Dialect DIALECT =
      S3Dialect.AMAZON.as("minio", "set MINIO_ACCESS_KEY and MINIO_SECRET_KEY");

  /** OkHttp gives only these words for a proxy's refusal to open a tunnel. */
  private static final Pattern TUNNEL_REFUSED =
      Pattern.compile("^Unexpected response code for CONNECT: (\\d{3})$");

  private static final Pattern LOGIN_REFUSED =
      Pattern.compile("^(Failed to authenticate with proxy|Received HTTP_PROXY_AUTH .*)$");

  MinioErrors(BucketPrefix location, Route route, Duration timeout) {
    super(DIALECT, location, route, timeout);
  }

  static Optional<Headers> headersIn(Throwable e) {
    return Causes.cause(e, ErrorReplyException.class).map(ErrorReplyException::headers);
  }

  @Override
  protected Optional<HttpError> replyIn(Throwable e) {
    return Causes.cause(e, ErrorReplyException.class)
        .map(ErrorReplyException::reply)
        .or(
            () ->
                Causes.find(e, TUNNEL_REFUSED)
                    .map(status -> new HttpError(Integer.parseInt(status), "", "")))
        .or(() -> Causes.find(e, LOGIN_REFUSED).map(words -> new HttpError(407, "", "")));
  }

  @Override
  protected Optional<String> headerIn(Throwable e, String name) {
    return headersIn(e).map(headers -> headers.get(name));
  }
}
