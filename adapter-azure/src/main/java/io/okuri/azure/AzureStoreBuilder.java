package io.okuri.azure;

import static io.okuri.support.Checks.check;
import static java.util.Objects.requireNonNull;

import com.azure.core.credential.AzureNamedKeyCredential;
import com.azure.core.credential.AzureSasCredential;
import com.azure.core.credential.TokenCredential;
import com.azure.storage.blob.BlobServiceClient;
import io.okuri.spi.StoreUrl;
import io.okuri.support.Checks;
import io.okuri.support.Route;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes an {@link AzureStore}.
 *
 * <pre>{@code
 * AzureStore onAzure = AzureStore.builder("jobs").prefix("prod").account("contoso").build();
 *
 * AzureStore inAnotherCloud =
 *     AzureStore.builder("jobs")
 *         .endpoint(URI.create("https://contoso.blob.core.usgovcloudapi.net"))
 *         .credentials(managedIdentity)
 *         .build();
 *
 * AzureStore sharing = AzureStore.builder("jobs").client(applicationsClient).build();
 * }</pre>
 *
 * <p>Requests are signed with the credentials or the connection string that was given last. With
 * neither, the store takes {@code AZURE_STORAGE_CONNECTION_STRING} from the environment, or else
 * Azure's default chain.
 *
 * <p>A value that makes no sense is an {@link IllegalArgumentException}.
 */
public final class AzureStoreBuilder {
  private static final Pattern CONTAINER = Pattern.compile("(?=.{3,63}$)[a-z0-9]+(-[a-z0-9]+)*");
  private static final Pattern ACCOUNT = Pattern.compile("[a-z0-9]{3,24}");

  /** What a blob's name of 1,024 characters leaves beside the longest key. */
  private static final int MAX_ROOT_CHARS = 512;

  private final String container;
  private String root = "";
  private Duration timeout = Duration.ofSeconds(30);
  private @Nullable BlobServiceClient client;

  // These describe a client of the store's own.
  private @Nullable String account;
  private @Nullable URI endpoint;
  private @Nullable AzureCredentials credentials;
  private @Nullable Path caFile;
  private @Nullable URI proxy;

  AzureStoreBuilder(String container) {
    check(
        CONTAINER.matcher(container).matches(),
        "a container's name is 3 to 63 lower-case letters and digits, with single hyphens between");
    this.container = container;
  }

  /** Keeps every key under a prefix, such as {@code prod} or {@code team/prod/}. Default: none. */
  public AzureStoreBuilder prefix(String prefix) {
    String root = prefix.isEmpty() || prefix.endsWith("/") ? prefix : prefix + "/";
    // Azure would rewrite these, and then list the blobs under another name.
    check(
        Stream.of("//", "./", "\\").noneMatch(("/" + root)::contains),
        "a prefix cannot have a backslash, an empty part, or a part that ends in '.'");
    check(root.length() <= MAX_ROOT_CHARS, "a prefix must be under 512 characters");
    this.root = root;
    return this;
  }

  /**
   * The longest that one request may take, from fetching a token to the end of the body: up to an
   * hour. Default: 30 seconds.
   */
  public AzureStoreBuilder timeout(Duration timeout) {
    this.timeout = Checks.timeout(timeout);
    return this;
  }

  /**
   * Borrows a client, which the store neither changes nor closes. The client brings its own
   * account, endpoint, credentials, trust and proxy, so none of those may be set here.
   *
   * <p>The store's requests use the client's connections, policies and encryption settings, but not
   * the SDK's retries. The store's {@link #timeout} still applies.
   */
  public AzureStoreBuilder client(BlobServiceClient client) {
    this.client = requireNonNull(client);
    return this;
  }

  /**
   * The storage account. A key or a connection string for any other is refused. Default: the one
   * that the key or the connection string is for.
   */
  public AzureStoreBuilder account(String account) {
    check(
        ACCOUNT.matcher(account).matches(),
        "'account' must be 3 to 24 lower-case letters and digits");
    this.account = account;
    return this;
  }

  /**
   * The address of the account's Blob service. An emulator's ends in the account's name, as in
   * {@code http://127.0.0.1:10000/devstoreaccount1}. Default: the connection string's, or else the
   * account's in Azure's public cloud.
   */
  public AzureStoreBuilder endpoint(URI endpoint) {
    check(
        isAddress("endpoint", endpoint, "https?", "(/[a-z0-9]+)?/?"),
        "'endpoint' must look like https://host or http://host:port/account");
    this.endpoint = endpoint;
    return this;
  }

  /** Borrows a source of Microsoft Entra tokens, which is asked again before each one expires. */
  public AzureStoreBuilder credentials(TokenCredential tokens) {
    requireNonNull(tokens);
    this.credentials = new AzureCredentials.Token(() -> tokens);
    return this;
  }

  /** Borrows an account's key. To rotate it, call its {@code update} method. */
  public AzureStoreBuilder credentials(AzureNamedKeyCredential key) {
    // The two strings are easily swapped, and the name goes into a host name and into errors.
    check(
        ACCOUNT.matcher(key.getAzureNamedKey().getName()).matches(),
        "a key's name must be that of its storage account");
    this.credentials = new AzureCredentials.Key(key);
    return this;
  }

  /** Borrows a shared access signature. To rotate it, call its {@code update} method. */
  public AzureStoreBuilder credentials(AzureSasCredential signature) {
    this.credentials = new AzureCredentials.Signature(requireNonNull(signature));
    return this;
  }

  /** Takes the account, its address and a key or signature from one string. It cannot rotate. */
  public AzureStoreBuilder connectionString(String connectionString) {
    this.credentials =
        AzureCredentials.ConnectionString.parse(
            "'connectionString'", requireNonNull(connectionString));
    return this;
  }

  /** Trusts the certificates in a PEM file for the Blob service, instead of the JVM's. */
  public AzureStoreBuilder caFile(Path caFile) {
    this.caFile = requireNonNull(caFile);
    return this;
  }

  /**
   * Reaches the Blob service through an HTTP proxy. Tokens are not fetched through it. Default: the
   * JVM's or the environment's, if any.
   */
  public AzureStoreBuilder proxy(URI proxy) {

    check(isAddress("proxy", proxy, "http", "/?"), "'proxy' must look like http://host:port");
    this.proxy = proxy;
    return this;
  }

  /**
   * Opens the store, which the caller closes. No request is made, not even for a token.
   *
   * @throws IllegalArgumentException if settings contradict each other, the CA file or the
   *     environment's connection string is unusable, or nothing names an account
   * @throws IllegalStateException if a library on the class path is too old
   */
  public AzureStore build() {
    return build(System.getenv());
  }

  AzureStore build(Map<String, String> environment) {
    ClientSettings settings = new ClientSettings(account, endpoint, credentials, caFile, proxy);
    check(
        client == null || settings.isEmpty(),
        "a lent client has its own account, endpoint, credentials, caFile and proxy; set them on"
            + " the client");
    Connection connection =
        client == null
            ? settings.connect(environment, timeout)
            : new Connection(client, Route.lent(client.getAccountUrl()), List.of(), timeout);
    return new AzureStore(connection, container, root);
  }

  AzureStoreBuilder optionsOf(StoreUrl url) {
    url.option("account").ifPresent(this::account);
    url.httpOption("endpoint").ifPresent(this::endpoint);
    url.option("caFile").map(Path::of).ifPresent(this::caFile);
    url.httpOption("proxy").ifPresent(this::proxy);
    url.durationOption("timeout").ifPresent(this::timeout);
    return this;
  }

  private static boolean isAddress(String name, URI uri, String schemes, String paths) {
    check(
        uri.getRawUserInfo() == null && uri.getRawQuery() == null,
        "'" + name + "' must not carry credentials or a query");
    return Checks.http(name, uri).getScheme().matches(schemes) && uri.getRawPath().matches(paths);
  }
}
