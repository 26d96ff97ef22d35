package io.okuri.s3;

import static io.okuri.StoreException.Kind.FORBIDDEN;

import io.okuri.support.Causes;
import io.okuri.support.CredentialErrors;
import io.okuri.support.NotSentException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkServiceException;
import software.amazon.awssdk.utils.Lazy;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/**
 * The sources of the SDK's default chain, in its order. The SDK's own chain drops their exceptions,
 * so an outage of STS looks like having no credentials, and it then settles for good on a later
 * source, such as the role of the pod's host.
 */
final class DefaultChain implements AwsCredentialsProvider, AutoCloseable {
  private final CredentialErrors errors;
  private final List<Lazy<AwsCredentialsProvider>> sources =
      List.of(
          new Lazy<>(SystemPropertyCredentialsProvider::create),
          new Lazy<>(EnvironmentVariableCredentialsProvider::create),
          new Lazy<>(WebIdentityTokenFileCredentialsProvider::create),
          new Lazy<>(ProfileCredentialsProvider::create),
          new Lazy<>(() -> ContainerCredentialsProvider.builder().build()),
          new Lazy<>(InstanceProfileCredentialsProvider::create));
  private volatile @Nullable AwsCredentialsProvider chosen;

  DefaultChain(CredentialErrors errors) {
    this.errors = errors;
  }

  @Override
  public AwsCredentials resolveCredentials() {
    AwsCredentialsProvider known = chosen;
    return known != null ? known.resolveCredentials() : search();
  }

  @Override
  public void close() {
    sources.stream()
        .filter(Lazy::hasValue)
        .map(Lazy::getValue)
        .filter(SdkAutoCloseable.class::isInstance)
        .forEach(source -> ((SdkAutoCloseable) source).close());
  }

  private AwsCredentials search() {
    RuntimeException none = new IllegalStateException("no source of the chain has credentials");
    RuntimeException telling = null;
    for (Lazy<AwsCredentialsProvider> source : sources) {
      try {
        AwsCredentials credentials = source.getValue().resolveCredentials();
        chosen = source.getValue();
        return credentials;
      } catch (RuntimeException e) {
        none.addSuppressed(e);
        if (isNotOnEc2(source, e)) {
          continue;
        }
        if (errors.isPassing(e)) {
          throw e;
        }
        telling = telling != null ? telling : unlessUnset(e);
      }
    }
    throw telling != null ? telling : none;
  }

  /** Every other source is tried only if it is set up. This one is tried anywhere. */
  private boolean isNotOnEc2(Lazy<AwsCredentialsProvider> source, RuntimeException e) {
    return source.equals(sources.get(sources.size() - 1))
        && !(Causes.causedBy(e, SdkServiceException.class) && errors.isPassing(e));
  }

  private @Nullable RuntimeException unlessUnset(RuntimeException e) {
    if (Causes.causedBy(e, ClassNotFoundException.class)) {
      String advice =
          "the AWS profile needs a part of the SDK that is not on the class path; add"
              + " software.amazon.awssdk:sso, ssooidc, signin and sts";
      return new NotSentException(FORBIDDEN, advice, e);
    }
    return errors.askedAService(e) ? e : null;
  }
}
