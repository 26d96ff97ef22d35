package io.okuri.s3;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static software.amazon.awssdk.core.SdkSystemSetting.AWS_CONTAINER_CREDENTIALS_FULL_URI;
import static software.amazon.awssdk.core.SdkSystemSetting.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI;
import static software.amazon.awssdk.core.SdkSystemSetting.AWS_WEB_IDENTITY_TOKEN_FILE;
import static software.amazon.awssdk.profiles.ProfileFileSystemSetting.AWS_PROFILE;

import io.okuri.support.Causes;
import io.okuri.support.CredentialErrors;
import io.okuri.support.NotSentException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.core.SdkSystemSetting;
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
  private final Lazy<AwsCredentialsProvider> webIdentity =
      new Lazy<>(WebIdentityTokenFileCredentialsProvider::create);
  private final Lazy<AwsCredentialsProvider> profile =
      new Lazy<>(ProfileCredentialsProvider::create);
  private final Lazy<AwsCredentialsProvider> container =
      new Lazy<>(() -> ContainerCredentialsProvider.builder().build());
  private final List<Lazy<AwsCredentialsProvider>> sources =
      List.of(
          new Lazy<>(SystemPropertyCredentialsProvider::create),
          new Lazy<>(EnvironmentVariableCredentialsProvider::create),
          webIdentity,
          profile,
          container,
          new Lazy<>(InstanceProfileCredentialsProvider::create));
  private volatile @Nullable AwsCredentialsProvider chosen;

  DefaultChain(CredentialErrors errors) {
    this.errors = errors;
  }

  /** The settings of a source that is set up, and failed without asking a service. */
  static Optional<String> brokenSourceIn(Throwable e) {
    return Causes.cause(e, BrokenSourceException.class).map(Throwable::getMessage);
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
        telling = telling != null ? telling : unlessUnset(source, e);
      }
    }
    throw telling != null ? telling : none;
  }

  /** Every other source is tried only if it is set up. This one is tried anywhere. */
  private boolean isNotOnEc2(Lazy<AwsCredentialsProvider> source, RuntimeException e) {
    return source.equals(sources.get(sources.size() - 1))
        && !(Causes.causedBy(e, SdkServiceException.class) && errors.isPassing(e));
  }

  private @Nullable RuntimeException unlessUnset(
      Lazy<AwsCredentialsProvider> source, RuntimeException e) {
    if (Causes.causedBy(e, ClassNotFoundException.class)) {
      String advice =
          "the AWS profile needs a part of the SDK that is not on the class path; add"
              + " software.amazon.awssdk:sso, ssooidc, signin and sts";
      return new NotSentException(FORBIDDEN, advice, e);
    }
    return errors.askedAService(e)
        ? e
        : settingsOf(source, e).map(names -> new BrokenSourceException(names, e)).orElse(null);
  }

  /** What to check of a source that has failed. Empty if nothing sets it up. */
  private Optional<String> settingsOf(Lazy<AwsCredentialsProvider> source, RuntimeException e) {
    if (source.equals(webIdentity) && isSet(AWS_WEB_IDENTITY_TOKEN_FILE)) {
      return Optional.of("the file that AWS_WEB_IDENTITY_TOKEN_FILE names, and AWS_ROLE_ARN");
    }
    if (source.equals(container)
        && (isSet(AWS_CONTAINER_CREDENTIALS_FULL_URI)
            || isSet(AWS_CONTAINER_CREDENTIALS_RELATIVE_URI))) {
      return Optional.of(
          "AWS_CONTAINER_CREDENTIALS_FULL_URI or _RELATIVE_URI, and the file that"
              + " AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE names");
    }
    return source.equals(profile) ? settingsOfProfile(e) : Optional.empty();
  }

  /** Only the SDK's words tell a profile that has no credentials from one that fails. */
  private static Optional<String> settingsOfProfile(RuntimeException e) {
    String name = "the AWS profile '" + Causes.oneLine(AWS_PROFILE.getStringValueOrThrow()) + "'";
    String words = String.valueOf(e.getMessage());
    if (words.startsWith("Profile file contained no credentials")) {
      return AWS_PROFILE
          .getNonDefaultStringValue()
          .map(any -> "that " + name + " exists, and has some");
    }
    return Optional.of(
        words.contains("process-based")
            ? "the credential_process of " + name
            : name + ", the files that it names, and whether its sign-in has expired");
  }

  private static boolean isSet(SdkSystemSetting setting) {
    return setting.getStringValue().filter(value -> !value.isBlank()).isPresent();
  }

  /** Its message names settings, and has none of the source's own words. */
  private static final class BrokenSourceException extends RuntimeException {
    BrokenSourceException(String settings, RuntimeException cause) {
      super(settings, cause);
    }
  }
}
