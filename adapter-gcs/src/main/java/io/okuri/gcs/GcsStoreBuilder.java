package io.okuri.gcs;

import static io.okuri.support.Checks.check;
import static java.util.Objects.requireNonNull;

import com.google.auth.Credentials;
import com.google.cloud.http.HttpTransportOptions;
import com.google.cloud.storage.Storage;
import io.okuri.spi.StoreUrl;
import io.okuri.support.Checks;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Describes a {@link GcsStore}.
 *
 * <pre>{@code
 * GcsStore onGoogle = GcsStore.builder("jobs").prefix("prod").build();
 *
 * GcsStore behindAProxy =
 *     GcsStore.builder("jobs")
 *         .proxy(URI.create("http://proxy.internal:3128"))
 *         .caFile(Path.of("/etc/ssl/internal-ca.pem"))
 *         .credentials(impersonated)
 *         .build();
 *
 * GcsStore sharing = GcsStore.builder("jobs").client(applicationsClient).build();
 * }</pre>
 *
 * <p>A value that makes no sense is an {@link IllegalArgumentException}.
 */
public final class GcsStoreBuilder {
  private static final Pattern BUCKET = Pattern.compile("[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]");
  private static final Pattern PROJECT = Pattern.compile("[a-z0-9][a-z0-9.:-]{0,99}");

  private final String bucket;
  private String root = "";
  private Duration timeout = Duration.ofSeconds(30);
  private @Nullable String project;
  private @Nullable Storage client;

  // These describe a client of the store's own.
  private @Nullable URI endpoint;
  private @Nullable Credentials credentials;
  private @Nullable Path caFile;
  private @Nullable URI proxy;

  GcsStoreBuilder(String bucket) {
    check(
        BUCKET.matcher(bucket).matches(),
        "a bucket's name is 3 to 222 lower-case letters, digits, '.', '_' and '-', and starts and"
            + " ends with a letter or digit");
    this.bucket = bucket;
  }

  /** Keeps every key under a prefix, such as {@code prod} or {@code team/prod/}. Default: none. */
  public GcsStoreBuilder prefix(String prefix) {
    this.root = Checks.root(prefix);
    return this;
  }

  /**
   * The longest that one request may take, with its body and any renewal of credentials: up to an
   * hour. Default: 30 seconds.
   */
  public GcsStoreBuilder timeout(Duration timeout) {
    this.timeout = Checks.timeout(timeout);
    return this;
  }

  /**
   * The project that requests are billed to, which a Requester Pays bucket needs. The credentials
   * must have {@code serviceusage.services.use} in it. Default: none, so the bucket's own pays.
   */
  public GcsStoreBuilder project(String project) {
    check(PROJECT.matcher(project).matches(), "'project' must be a project's id or number");
    this.project = project;
    return this;
  }

  /**
   * Borrows a client, which the store never closes. It must use HTTP, as the SDK does by default,
   * and not gRPC. It brings its own endpoint, credentials, trust and proxy, so none of those may be
   * set here.
   *
   * <p>The store's {@link #timeout} still applies, and the client's retries do not.
   */
  public GcsStoreBuilder client(Storage client) {
    check(
        client.getOptions().getTransportOptions() instanceof HttpTransportOptions,
        "a lent client must use HTTP, not gRPC; build it with StorageOptions.http()");
    this.client = client;
    return this;
  }

  /** The address of the JSON API, if it is not {@code https://storage.googleapis.com}. */
  public GcsStoreBuilder endpoint(URI endpoint) {
    this.endpoint = origin("endpoint", endpoint, "https?", "http://host:port or https://host");
    return this;
  }

  /**
   * Borrows credentials, which must already have any scope that they need. They are asked for every
   * request, so they can rotate, and are refreshed when the server rejects them. Default:
   * application default credentials, or none at all with a plain-HTTP {@link #endpoint}.
   */
  public GcsStoreBuilder credentials(Credentials credentials) {
    this.credentials = requireNonNull(credentials);
    return this;
  }

  /**
   * Trusts the certificates in a PEM file, instead of the JVM's. Credentials fetch their tokens by
   * their own means, which this does not change.
   */
  public GcsStoreBuilder caFile(Path caFile) {
    this.caFile = requireNonNull(caFile);
    return this;
  }

  /**
   * Sends requests for the bucket, though not those for tokens, through an HTTP proxy. Default: the
   * JVM's or the environment's, if any.
   */
  public GcsStoreBuilder proxy(URI proxy) {
    this.proxy = origin("proxy", proxy, "http", "http://host:port");
    return this;
  }

  /**
   * Opens the store, which the caller closes. No request is made, not even for credentials.
   *
   * @throws IllegalArgumentException if settings contradict each other, or the CA file is unusable
   * @throws IllegalStateException if a library on the class path is too old
   */
  public GcsStore build() {
    ClientSettings settings = new ClientSettings(endpoint, credentials, caFile, proxy);
    check(
        client == null || settings.isEmpty(),
        "a lent client has its own endpoint, credentials, caFile and proxy; set them on the client");
    Connection connection =
        client == null
            ? Connection.owned(settings, project, timeout)
            : Connection.lent(client.getOptions(), project, timeout);
    return new GcsStore(connection, bucket, root, timeout);
  }

  GcsStoreBuilder optionsOf(StoreUrl url) {
    url.option("project").ifPresent(this::project);
    url.httpOption("endpoint").ifPresent(this::endpoint);
    url.option("caFile").map(Path::of).ifPresent(this::caFile);
    url.httpOption("proxy").ifPresent(this::proxy);
    url.durationOption("timeout").ifPresent(this::timeout);
    return this;
  }

  /** Checks that an address has a scheme, a host and at most a port. */
  private static URI origin(String name, URI uri, String schemes, String example) {
    check(
        Checks.http(name, uri).toString().matches(schemes + "://[^/?#]+/?"),
        "'" + name + "' must look like " + example);
    return uri;
  }
}
