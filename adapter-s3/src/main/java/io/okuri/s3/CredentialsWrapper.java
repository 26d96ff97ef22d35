package io.okuri.s3;

import io.okuri.support.Causes;
import io.okuri.support.CredentialErrors;
import io.okuri.support.CredentialFetcher;
import io.okuri.support.HttpError;
import io.okuri.support.S3Dialect;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkServiceException;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/**
 * Stands between the SDK's client and a credentials provider. The client closes whatever provider
 * it is given, which a lent one must be spared. It waits for a token past the request's deadline,
 * and passes on a provider's failure with nothing to tell it from a failure of the request.
 */
final class CredentialsWrapper implements AwsCredentialsProvider, SdkAutoCloseable {
  private final AwsCredentialsProvider provider;
  private final Runnable release;
  private final CredentialFetcher fetcher;

  /** With no {@code lent} provider, it makes and owns the default chain. */
  CredentialsWrapper(@Nullable AwsCredentialsProvider lent, S3Dialect dialect, Duration timeout) {
    CredentialErrors errors = errors(dialect, timeout);
    if (lent == null) {
      DefaultChain chain = new DefaultChain(errors);
      provider = chain;
      release = chain::close;
    } else {
      provider = lent;
      release = () -> {};
    }
    fetcher = new CredentialFetcher(errors, timeout);
  }

  static CredentialErrors errors(S3Dialect dialect, Duration timeout) {
    return new CredentialErrors(
        dialect.credentialsAdvice(),
        timeout,
        CredentialsWrapper::replyIn,
        DefaultChain::brokenSourceIn);
  }

  @Override
  public AwsCredentials resolveCredentials() {
    return fetcher.fetch(provider::resolveCredentials);
  }

  @Override
  public void close() {
    fetcher.close();
    release.run();
  }

  private static Optional<HttpError> replyIn(Throwable e) {
    String code =
        Causes.cause(e, AwsServiceException.class)
            .map(AwsServiceException::awsErrorDetails)
            .map(AwsErrorDetails::errorCode)
            .orElse("");
    return Causes.cause(e, SdkServiceException.class)
        .filter(reply -> reply.statusCode() > 0)
        .map(reply -> new HttpError(reply.statusCode(), code, ""));
  }
}
