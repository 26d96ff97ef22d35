package io.okuri.spi;

import io.okuri.Okuri;
import io.okuri.OkuriOptions;

/**
 * How {@link Okuri#open} reaches the engine, which is in a jar of its own. Only {@code
 * okuri-engine} implements this.
 */
public interface EngineProvider {
  /** Starts a node on a store that it opens, and closes when it is closed. */
  Okuri open(StoreUrl url, OkuriOptions options);

  /** Starts a node on a store that it borrows and never closes. */
  Okuri open(ConditionalObjectStore store, OkuriOptions options);
}
