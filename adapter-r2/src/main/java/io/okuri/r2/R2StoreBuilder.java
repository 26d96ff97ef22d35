package io.okuri.r2;

import io.okuri.s3.S3Store;
import io.okuri.s3.S3StoreBuilder;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoreUrl;
import io.okuri.support.S3Dialect;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * Describes an {@link R2Store}. It needs an {@link #account}, an {@link #endpoint} or a {@link
 * #client}.
 *
 * <pre>{@code
 * R2Store own = R2Store.builder("jobs").account(accountId).credentials(vault).build();
 *
 * R2Store sharing = R2Store.builder("jobs").client(applicationsClient).build();
 * }</pre>
 *
 * <p>A value that makes no sense is an {@link IllegalArgumentException}.
 */
public final class R2StoreBuilder {
  private static final Pattern ACCOUNT = Pattern.compile("\\p{XDigit}{32}");

  private static final S3Dialect R2 =
      new S3Dialect(
          "r2",
          "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to the keys of an R2 API token",
          "the permission Object Read & Write on this bucket",
          "a token with an Admin permission",
          /* hasRegions= */ false,
          /* expectContinue= */ false);

  private final S3StoreBuilder s3;
  private Optional<URI> accountEndpoint = Optional.empty();
  private Optional<URI> endpoint = Optional.empty();
  private boolean hasCredentials;
  private boolean hasClient;

  R2StoreBuilder(String bucket) {
    s3 =
        S3Store.builder(bucket)
            .dialect(R2)
            .limits(StoreLimits.none().withWriteInterval(Duration.ofSeconds(1)));
  }

  /** Keeps every key under a prefix, such as {@code prod} or {@code team/prod/}. Default: none. */
  public R2StoreBuilder prefix(String prefix) {
    s3.prefix(prefix);
    return this;
  }

  /** The longest that one request may take, body and all: up to an hour. Default: 30 seconds. */
  public R2StoreBuilder timeout(Duration timeout) {
    s3.timeout(timeout);
    return this;
  }

  /**
   * Borrows a client, which the store never closes. The client brings its own endpoint,
   * credentials, trust and proxy, so none of those may be set here.
   *
   * <p>The store's {@link #timeout} still applies. Turn off the client's chunked encoding and set
   * both its checksum options to {@code WHEN_REQUIRED}. Otherwise a server may misread a body, and
   * then refuses the write because its MD5 differs.
   */
  public R2StoreBuilder client(S3Client client) {
    s3.client(client);
    hasClient = true;
    return this;
  }

  /** The id of the Cloudflare account, which gives the address unless {@link #endpoint} is set. */
  public R2StoreBuilder account(String account) {
    accountEndpoint = Optional.of(endpointOf(account));
    return this;
  }

  /**
   * The address, in place of the account's: for a bucket with a jurisdiction, such as {@code
   * https://ACCOUNT.eu.r2.cloudflarestorage.com}, or for a simulator.
   */
  public R2StoreBuilder endpoint(URI endpoint) {
    s3.endpoint(endpoint);
    this.endpoint = Optional.of(endpoint);
    return this;
  }

  /**
   * Borrows a source of credentials, which the store never closes. It is asked for every request,
   * so credentials can rotate. Default: {@code AWS_ACCESS_KEY_ID} and {@code
   * AWS_SECRET_ACCESS_KEY}, and never a profile or a role that was meant for Amazon.
   */
  public R2StoreBuilder credentials(AwsCredentialsProvider credentials) {
    s3.credentials(credentials);
    hasCredentials = true;
    return this;
  }

  /** Trusts the certificates in a PEM file, instead of the JVM's. */
  public R2StoreBuilder caFile(Path caFile) {
    s3.caFile(caFile);
    return this;
  }

  /** Sends every request through an HTTP proxy. Default: the JVM's or the environment's, if any. */
  public R2StoreBuilder proxy(URI proxy) {
    s3.proxy(proxy);
    return this;
  }

  /**
   * Opens the store, which the caller closes. No request is made to the bucket.
   *
   * @throws IllegalArgumentException if settings contradict each other, the CA file is unusable, or
   *     nothing says where the bucket is
   * @throws IllegalStateException if a library on the class path is too old
   */
  public R2Store build() {
    address().ifPresent(s3::endpoint);
    if (!hasClient) {
      describeOwnClient();
    }
    return new R2Store(s3.build());
  }

  R2StoreBuilder optionsOf(StoreUrl url) {
    url.option("account").ifPresent(this::account);
    url.httpOption("endpoint").ifPresent(this::endpoint);
    url.option("caFile").map(Path::of).ifPresent(this::caFile);
    url.httpOption("proxy").ifPresent(this::proxy);
    url.durationOption("timeout").ifPresent(this::timeout);
    return this;
  }

  Optional<URI> address() {
    return endpoint.or(() -> accountEndpoint);
  }

  static URI endpointOf(String account) {
    if (!ACCOUNT.matcher(account).matches()) {
      throw new IllegalArgumentException("'account' must be an account's id: 32 hex digits");
    }
    return URI.create("https://" + account.toLowerCase(Locale.ROOT) + ".r2.cloudflarestorage.com");
  }

  private void describeOwnClient() {
    if (address().isEmpty()) {
      throw new IllegalArgumentException(
          "an r2: store needs an 'account' or an 'endpoint'; add ?account=ACCOUNT_ID to its URL");
    }
    if (!hasCredentials) {
      s3.credentials(EnvironmentVariableCredentialsProvider.create());
    }
    s3.region("auto");
  }
}
