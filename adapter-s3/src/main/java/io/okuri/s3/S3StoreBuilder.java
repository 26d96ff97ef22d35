package io.okuri.s3;

import static io.okuri.support.Checks.check;
import static java.util.Objects.requireNonNull;

import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoreUrl;
import io.okuri.support.BucketPrefix;
import io.okuri.support.Checks;
import io.okuri.support.S3Dialect;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;

/**
 * Describes an {@link S3Store}.
 *
 * <pre>{@code
 * S3Store onAws = S3Store.builder("jobs").prefix("prod").kmsKeyId("alias/jobs").build();
 *
 * S3Store onPremises =
 *     S3Store.builder("jobs")
 *         .endpoint(URI.create("https://storage.internal:9000"))
 *         .caFile(Path.of("/etc/ssl/internal-ca.pem"))
 *         .credentials(vault)
 *         .build();
 *
 * S3Store sharing = S3Store.builder("jobs").client(applicationsClient).build();
 * }</pre>
 *
 * <p>A value that makes no sense is an {@link IllegalArgumentException}.
 */
public final class S3StoreBuilder {
  private static final Pattern BUCKET = Pattern.compile("[A-Za-z0-9._-]{3,255}");
  private static final Pattern REGION = Pattern.compile("[A-Za-z0-9-]{1,63}");

  private final String bucket;
  private String root = "";
  private Duration timeout = Duration.ofSeconds(30);
  private S3Dialect dialect = S3Dialect.AMAZON;
  private StoreLimits limits = StoreLimits.none();
  private boolean etagQuotes = true;
  private @Nullable ServerSideEncryption sse;
  private @Nullable String kmsKeyId;
  private @Nullable S3Client client;

  // These describe a client of the store's own.
  private @Nullable URI endpoint;
  private @Nullable Region region;
  private @Nullable Boolean pathStyle;
  private @Nullable AwsCredentialsProvider credentials;
  private @Nullable Path caFile;
  private @Nullable URI proxy;
  private final List<ExecutionInterceptor> interceptors = new ArrayList<>();

  S3StoreBuilder(String bucket) {
    check(
        BUCKET.matcher(bucket).matches(),
        "a bucket's name is 3 to 255 letters, digits, '.', '_' and '-'");
    this.bucket = bucket;
  }

  /** Keeps every key under a prefix, such as {@code prod} or {@code team/prod/}. Default: none. */
  public S3StoreBuilder prefix(String prefix) {
    this.root = Checks.root(prefix);
    return this;
  }

  /** The longest that one request may take, body and all: up to an hour. Default: 30 seconds. */
  public S3StoreBuilder timeout(Duration timeout) {
    this.timeout = Checks.timeout(timeout);
    return this;
  }

  /**
   * Asks for server-side encryption: {@code AES256}, {@code aws:kms} or {@code aws:kms:dsse}.
   * Default: the bucket's own setting.
   */
  public S3StoreBuilder sse(String algorithm) {
    this.sse = Encryption.algorithmNamed(algorithm);
    return this;
  }

  /** The id, alias or ARN of the KMS key to encrypt with. Alone, it implies {@code aws:kms}. */
  public S3StoreBuilder kmsKeyId(String kmsKeyId) {
    check(!kmsKeyId.isBlank(), "'kmsKeyId' cannot be blank");
    this.kmsKeyId = kmsKeyId;
    return this;
  }

  /**
   * Whether a write's {@code If-Match} has the quotes of its ETag, as HTTP says that it must. Some
   * releases of Ceph match it only without them. Default: true.
   */
  public S3StoreBuilder etagQuotes(boolean etagQuotes) {
    this.etagQuotes = etagQuotes;
    return this;
  }

  /** Declares the limits of a server that is stricter than S3. Default: none. */
  public S3StoreBuilder limits(StoreLimits limits) {
    this.limits = requireNonNull(limits);
    return this;
  }

  /** For okuri's own adapters alone. Any release may change or remove it. */
  public S3StoreBuilder dialect(S3Dialect dialect) {
    this.dialect = requireNonNull(dialect);
    return this;
  }

  /**
   * Borrows a client, which the store never closes. The client brings its own endpoint, region,
   * addressing style, credentials, trust, proxy and interceptors, so none of those may be set here.
   *
   * <p>The store's {@link #timeout} still applies. The client's retries are safe but wasteful. For
   * a server other than Amazon's, turn off its chunked encoding and set both checksum options to
   * {@code WHEN_REQUIRED}: some servers silently store a damaged body otherwise.
   */
  public S3StoreBuilder client(S3Client client) {
    this.client = requireNonNull(client);
    return this;
  }

  /**
   * The address of a server other than Amazon's. Default: {@code AWS_ENDPOINT_URL}, or the
   * profile's, if any.
   */
  public S3StoreBuilder endpoint(URI endpoint) {
    this.endpoint = Checks.http("endpoint", endpoint);
    return this;
  }

  /**
   * The bucket's region. Default: what the SDK finds. With an {@link #endpoint} it looks only at
   * the environment and the profile, and then takes {@code us-east-1}.
   */
  public S3StoreBuilder region(String region) {
    check(REGION.matcher(region).matches(), "'region' must look like eu-west-1");
    this.region = Region.of(region);
    return this;
  }

  /**
   * Whether the bucket is named in the path rather than in the host name. Default: only with an
   * {@link #endpoint}, as few private servers have a DNS name for each bucket.
   */
  public S3StoreBuilder pathStyle(boolean pathStyle) {
    this.pathStyle = pathStyle;
    return this;
  }

  /**
   * Borrows a source of credentials, which the store never closes. It is asked for every request,
   * so credentials can rotate. Default: the SDK's chain, which can use a profile of {@code aws sso
   * login} or {@code aws login} only if the SDK's {@code sso}, {@code ssooidc} and {@code signin}
   * modules are on the class path.
   */
  public S3StoreBuilder credentials(AwsCredentialsProvider credentials) {
    this.credentials = requireNonNull(credentials);
    return this;
  }

  /** Trusts the certificates in a PEM file, instead of the JVM's. */
  public S3StoreBuilder caFile(Path caFile) {
    this.caFile = requireNonNull(caFile);
    return this;
  }

  /** Sends every request through an HTTP proxy. Default: the JVM's or the environment's, if any. */
  public S3StoreBuilder proxy(URI proxy) {
    this.proxy = Checks.hostOnly("proxy", proxy);
    return this;
  }

  /** Adds a hook into every request: for tracing, or for a header that some server needs. */
  public S3StoreBuilder interceptor(ExecutionInterceptor interceptor) {
    interceptors.add(requireNonNull(interceptor));
    return this;
  }

  /**
   * Opens the store, which the caller closes. No request is made to the bucket.
   *
   * @throws IllegalArgumentException if settings contradict each other, the CA file is unusable, or
   *     no region can be found
   * @throws IllegalStateException if a library on the class path is too old
   */
  public S3Store build() {
    Encryption encryption = new Encryption(sse, kmsKeyId);
    return new S3Store(
        connect(),
        dialect,
        new BucketPrefix(dialect.scheme(), bucket, root),
        encryption,
        etagQuotes,
        limits,
        timeout);
  }

  S3StoreBuilder optionsOf(StoreUrl url) {
    url.httpOption("endpoint").ifPresent(this::endpoint);
    url.option("region").ifPresent(this::region);
    url.booleanOption("pathStyle").ifPresent(this::pathStyle);
    url.booleanOption("etagQuotes").ifPresent(this::etagQuotes);
    url.option("sse").ifPresent(this::sse);
    url.option("kmsKeyId").ifPresent(this::kmsKeyId);
    url.option("caFile").map(Path::of).ifPresent(this::caFile);
    url.httpOption("proxy").ifPresent(this::proxy);
    url.durationOption("timeout").ifPresent(this::timeout);
    return this;
  }

  private ClientHandle connect() {
    ClientSettings settings =
        new ClientSettings(
            endpoint, region, pathStyle, credentials, caFile, proxy, List.copyOf(interceptors));
    if (client == null) {
      Libraries.checkForOwnClient(dialect.scheme());
      return settings.connect(dialect, bucket, timeout);
    }
    check(
        settings.isEmpty(),
        "a lent client has its own endpoint, region, pathStyle, credentials, caFile, proxy and"
            + " interceptors; set them on the client");
    Libraries.checkForLentClient(dialect.scheme());
    return ClientHandle.lent(client, CredentialsWrapper.errors(dialect, timeout));
  }
}
