package io.okuri.s3;

import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/**
 * Stands between the SDK's client and a credentials provider. The client closes whatever provider
 * it is given, which a lent one must be spared, and it passes on a provider's failure with nothing
 * to tell it from a failure of the request.
 */
final class CredentialsWrapper implements AwsCredentialsProvider, SdkAutoCloseable {
  /** There was nothing to sign a request with, so it was not sent. */
  static final class MissingException extends RuntimeException {
    private final boolean foundBefore;

    private MissingException(boolean foundBefore, RuntimeException cause) {
      super("no credentials", cause);
      this.foundBefore = foundBefore;
    }

    /** Whether this is a failure to renew, which may pass, rather than a lack of set-up. */
    boolean foundBefore() {
      return foundBefore;
    }
  }

  private final AwsCredentialsProvider provider;
  private final Runnable release;
  private volatile boolean found;

  private CredentialsWrapper(AwsCredentialsProvider provider, Runnable release) {
    this.provider = provider;
    this.release = release;
  }

  static CredentialsWrapper lent(AwsCredentialsProvider provider) {
    return new CredentialsWrapper(provider, () -> {});
  }

  /** A chain of our own: closing the SDK's shared one would break the rest of the application. */
  static CredentialsWrapper defaultChain() {
    DefaultCredentialsProvider chain = DefaultCredentialsProvider.builder().build();
    return new CredentialsWrapper(chain, chain::close);
  }

  @Override
  public AwsCredentials resolveCredentials() {
    try {
      AwsCredentials credentials = provider.resolveCredentials();
      found = true;
      return credentials;
    } catch (RuntimeException e) {
      throw new MissingException(found, e);
    }
  }

  @Override
  public void close() {
    release.run();
  }
}
