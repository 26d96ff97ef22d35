package io.okuri.engine.port;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreLimits;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Makes blocking store requests on the engine's behalf. */
public interface StorePort {
  /** The kinds of request, as providers bill them. */
  enum Verb {
    GET,
    PUT,
    DELETE,
    LIST
  }

  /** One call of the SPI. The verb and key only describe it. */
  record Request<T>(Verb verb, String key, Function<ConditionalObjectStore, T> call) {}

  /**
   * Completes on the loop, in a later turn. Cancelling it drops a request that has not left yet.
   */
  <T> CompletableFuture<T> submit(Request<T> request);

  StoreLimits limits();
}
