package io.okuri.azure;

import static java.util.Objects.requireNonNull;

import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceAsyncClient;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.blob.models.CpkInfo;
import com.azure.storage.blob.models.CustomerProvidedKey;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Makes requests the way that an SDK client would, but tries each once and gives it a deadline.
 *
 * <p>It uses the SDK's asynchronous client, because only there does a timeout cover signing and the
 * reply's body, and abandon the exchange rather than leave a thread waiting on it.
 */
final class Connection {
  /** The store was closed, so nothing was sent. */
  static final class ClosedException extends RuntimeException {}

  private final String server;
  private final Duration timeout;
  private volatile @Nullable JdkHttpTransport owned;
  private volatile @Nullable BlobServiceAsyncClient client;

  /**
   * Takes the address, credentials and encryption of {@code model}, which is left as it is unless
   * it is the store's own.
   */
  Connection(BlobServiceClient model, boolean lent, Duration timeout) {
    // Only a container's client tells the encryption settings. Making one sends nothing.
    BlobContainerClient settings = model.getBlobContainerClient("any");
    CpkInfo key = settings.getCustomerProvidedKey();
    this.server = model.getAccountUrl();
    this.timeout = timeout;
    this.owned = lent ? null : (JdkHttpTransport) model.getHttpPipeline().getHttpClient();
    this.client =
        new BlobServiceClientBuilder()
            .endpoint(server)
            .serviceVersion(model.getServiceVersion())
            .encryptionScope(settings.getEncryptionScope())
            .customerProvidedKey(
                key == null ? null : new CustomerProvidedKey(key.getEncryptionKey()))
            .pipeline(NoRetryPipeline.of(model.getHttpPipeline()))
            .buildAsyncClient();
  }

  /** The account's address, which never holds a signature. */
  String server() {
    return server;
  }

  Duration timeout() {
    return timeout;
  }

  /** Makes a request that has a result, and waits for it. */
  <T> T call(Function<BlobServiceAsyncClient, Mono<T>> request) {
    return requireNonNull(request(request).block(), "the reply is empty");
  }

  /** A request whose deadline runs from when it is subscribed to. */
  <T> Mono<T> request(Function<BlobServiceAsyncClient, Mono<T>> request) {
    BlobServiceAsyncClient open = client;
    if (open == null) {
      return Mono.error(new ClosedException());
    }
    return Mono.defer(() -> request.apply(open))
        // Some credentials block as they fetch a token. They must not hold the caller's thread.
        .subscribeOn(Schedulers.boundedElastic())
        .timeout(timeout);
  }

  /** Lets go of the client too, since Java 17 releases a transport only when it is unreachable. */
  void close() {
    client = null;
    JdkHttpTransport transport = owned;
    owned = null;
    if (transport != null) {
      transport.close();
    }
  }
}
