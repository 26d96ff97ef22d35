package io.okuri.azure;

import static java.util.Objects.requireNonNull;

import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceAsyncClient;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.blob.models.CpkInfo;
import com.azure.storage.blob.models.CustomerProvidedKey;
import io.okuri.support.CredentialErrors;
import io.okuri.support.NotSentException;
import io.okuri.support.Route;
import io.okuri.support.SendGate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Makes requests the way that an SDK client would, but tries each once and gives it a deadline.
 *
 * <p>It uses the SDK's asynchronous client, because only there does a timeout cover signing and the
 * reply's body, and abandon the exchange rather than leave a thread waiting on it.
 */
final class Connection {
  private final Route route;
  private final List<HttpTransport> owned;
  private final Duration timeout;
  private final CredentialErrors credentials;
  private final BlobServiceAsyncClient client;
  private volatile boolean closed;

  /**
   * Takes the address, credentials and encryption of {@code model}, which is left as it is.
   *
   * @param owned what {@link #close} closes
   */
  Connection(BlobServiceClient model, Route route, List<HttpTransport> owned, Duration timeout) {
    // Only a container's client tells the encryption settings. Making one sends nothing.
    BlobContainerClient settings = model.getBlobContainerClient("any");
    CpkInfo key = settings.getCustomerProvidedKey();
    this.route = route;
    this.owned = List.copyOf(owned);
    this.timeout = timeout;
    this.credentials = AzureCredentials.errors(timeout);
    this.client =
        new BlobServiceClientBuilder()
            .endpoint(model.getAccountUrl())
            .serviceVersion(model.getServiceVersion())
            .encryptionScope(settings.getEncryptionScope())
            .customerProvidedKey(
                key == null ? null : new CustomerProvidedKey(key.getEncryptionKey()))
            .pipeline(NoRetryPipeline.of(model.getHttpPipeline()))
            .buildAsyncClient();
  }

  Route route() {
    return route;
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
    if (closed) {
      return Mono.error(NotSentException.closed());
    }
    SendGate gate = new SendGate();
    return Mono.defer(() -> request.apply(client))
        .contextWrite(context -> context.put(SendGate.class, gate))
        // Some credentials block as they fetch a token. They must not hold the caller's thread.
        .subscribeOn(Schedulers.boundedElastic())
        .timeout(timeout)
        .doOnSuccess(reply -> credentials.worked())
        .onErrorMap(e -> explain(e, gate));
  }

  void close() {
    closed = true;
    owned.forEach(HttpTransport::close);
  }

  /** A request that failed before its gate could not be signed. */
  private Throwable explain(Throwable e, SendGate gate) {
    if (!gate.shut()) {
      credentials.worked();
      return e;
    }
    return e instanceof TimeoutException ? credentials.late(e) : credentials.explain(e);
  }
}
