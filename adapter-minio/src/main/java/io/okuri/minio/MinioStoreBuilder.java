package io.okuri.minio;

import static io.okuri.support.Checks.check;
import static java.util.Objects.requireNonNull;

import io.minio.BucketExistsArgs;
import io.minio.MinioAsyncClient;
import io.minio.credentials.Provider;
import io.okuri.spi.StoreUrl;
import io.okuri.support.BucketPrefix;
import io.okuri.support.Checks;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Describes a {@link MinioStore}.
 *
 * <pre>{@code
 * MinioStore own =
 *     MinioStore.builder("jobs")
 *         .endpoint(URI.create("https://minio.internal:9000"))
 *         .caFile(Path.of("/etc/ssl/internal-ca.pem"))
 *         .credentials(vault)
 *         .build();
 *
 * MinioStore sharing = MinioStore.builder("jobs").client(applicationsClient).build();
 * }</pre>
 *
 * <p>A value that makes no sense is an {@link IllegalArgumentException}.
 */
public final class MinioStoreBuilder {
  private static final Pattern REGION = Pattern.compile("[A-Za-z0-9]([\\w-]{0,61}[A-Za-z0-9])?");

  private final String bucket;
  private String root = "";
  private Duration timeout = Duration.ofSeconds(30);
  private @Nullable MinioAsyncClient client;

  // These describe a client of the store's own.
  private @Nullable URI endpoint;
  private @Nullable String region;
  private @Nullable Provider credentials;
  private @Nullable Path caFile;
  private @Nullable URI proxy;

  MinioStoreBuilder(String bucket) {
    // The SDK checks the name now, as it otherwise would at every request.
    this.bucket = BucketExistsArgs.builder().bucket(bucket).build().bucket();
  }

  /** Keeps every key under a prefix, such as {@code prod} or {@code team/prod/}. Default: none. */
  public MinioStoreBuilder prefix(String prefix) {
    this.root = Checks.root(prefix);
    return this;
  }

  /** The longest that one request may take, body and all: up to an hour. Default: 30 seconds. */
  public MinioStoreBuilder timeout(Duration timeout) {
    this.timeout = Checks.timeout(timeout);
    return this;
  }

  /**
   * Borrows a client, which the store neither changes nor closes. The client brings its own
   * endpoint, region, credentials, trust and proxy, so none of those may be set here.
   *
   * <p>The store's requests share the client's connections, but have the store's {@link #timeout}
   * and none of the SDK's retries. A client without a region asks the server for it, which needs
   * {@code s3:GetBucketLocation}.
   */
  public MinioStoreBuilder client(MinioAsyncClient client) {
    this.client = requireNonNull(client);
    return this;
  }

  /** The address of the server's API, not of its console. Required, unless a client is lent. */
  public MinioStoreBuilder endpoint(URI endpoint) {
    this.endpoint = Checks.hostOnly("endpoint", endpoint);
    return this;
  }

  /** The region that the server was given, if any. Default: {@code us-east-1}. */
  public MinioStoreBuilder region(String region) {
    check(REGION.matcher(region).matches(), "'region' must look like eu-west-1");
    this.region = region;
    return this;
  }

  /**
   * Borrows a source of credentials. It is asked for every request, so credentials can rotate.
   * Default: {@code MINIO_ACCESS_KEY} and {@code MINIO_SECRET_KEY}, or else {@code
   * AWS_ACCESS_KEY_ID}, {@code AWS_SECRET_ACCESS_KEY} and any {@code AWS_SESSION_TOKEN}.
   */
  public MinioStoreBuilder credentials(Provider credentials) {
    this.credentials = requireNonNull(credentials);
    return this;
  }

  /** Trusts the certificates in a PEM file, instead of the JVM's. */
  public MinioStoreBuilder caFile(Path caFile) {
    this.caFile = requireNonNull(caFile);
    return this;
  }

  /**
   * Sends every request through an {@code http://} proxy. Default: the JVM's or the environment's,
   * if any.
   */
  public MinioStoreBuilder proxy(URI proxy) {
    this.proxy = Checks.hostOnly("proxy", proxy);
    return this;
  }

  /**
   * Opens the store, which the caller closes. No request is made to the bucket.
   *
   * @throws IllegalArgumentException if settings contradict each other, the CA file is unusable, or
   *     there is neither an endpoint nor a client
   * @throws IllegalStateException if a library on the class path is too old
   */
  public MinioStore build() {
    return new MinioStore(connect(), new BucketPrefix("minio", bucket, root), timeout);
  }

  MinioStoreBuilder optionsOf(StoreUrl url) {
    url.httpOption("endpoint").ifPresent(this::endpoint);
    url.option("region").ifPresent(this::region);
    url.option("caFile").map(Path::of).ifPresent(this::caFile);
    url.httpOption("proxy").ifPresent(this::proxy);
    url.durationOption("timeout").ifPresent(this::timeout);
    return this;
  }

  private Connection connect() {
    Libraries.check();
    ClientSettings settings = new ClientSettings(endpoint, region, credentials, caFile, proxy);
    if (client == null) {
      return settings.connect(timeout);
    }
    check(
        settings.isEmpty(),
        "a lent client has its own endpoint, region, credentials, caFile and proxy; set them on the"
            + " client");
    return Connection.lent(client, timeout);
  }
}
