package io.okuri.s3;

import static java.util.Objects.requireNonNullElse;

import io.okuri.support.BucketPrefix;
import io.okuri.support.HttpError;
import io.okuri.support.Route;
import io.okuri.support.S3ApiErrors;
import io.okuri.support.S3Dialect;
import java.time.Duration;
import java.util.Optional;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Finds the server's reply in the SDK's exceptions. */
final class S3Errors extends S3ApiErrors {
  S3Errors(S3Dialect dialect, BucketPrefix location, Route route, Duration timeout) {
    super(dialect, location, route, timeout);
  }

  /** Whether a lent client tried again, so that {@code e} is only how its last try ended. */
  static boolean wasRepeated(RuntimeException e) {
    return e instanceof SdkException failure && requireNonNullElse(failure.numAttempts(), 1) > 1;
  }

  static Optional<SdkHttpResponse> responseIn(Throwable e) {
    return detailsOf(e).map(AwsErrorDetails::sdkHttpResponse);
  }

  @Override
  protected Optional<HttpError> replyIn(Throwable e) {
    if (!(e instanceof S3Exception reply)) {
      return Optional.empty();
    }
    String code = detailsOf(e).map(AwsErrorDetails::errorCode).orElse("");
    if (!code.isEmpty()) {
      String text = detailsOf(e).map(AwsErrorDetails::errorMessage).orElse("");
      return Optional.of(new HttpError(reply.statusCode(), code, text));
    }
    // S3 always explains a 404, so one in XML with no code was cut short, and is no reply.
    boolean xml = headerIn(e, "Content-Type").filter(type -> type.contains("/xml")).isPresent();
    return xml && reply.statusCode() == 404
        ? Optional.empty()
        : Optional.of(new HttpError(reply.statusCode(), "", ""));
  }

  @Override
  protected Optional<String> headerIn(Throwable e, String name) {
    return responseIn(e).flatMap(reply -> reply.firstMatchingHeader(name));
  }

  private static Optional<AwsErrorDetails> detailsOf(Throwable e) {
    return e instanceof S3Exception reply
        ? Optional.ofNullable(reply.awsErrorDetails())
        : Optional.empty();
  }
}
