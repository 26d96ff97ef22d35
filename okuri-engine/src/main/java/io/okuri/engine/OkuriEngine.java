package io.okuri.engine;

import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.EngineProvider;
import io.okuri.spi.StoreUrl;
import io.okuri.spi.Stores;
import java.util.ServiceLoader;

/**
 * The engine. {@link Okuri#open} finds it by itself. To do without {@link ServiceLoader}, build a
 * store and start a node on it directly:
 *
 * <pre>{@code
 * Okuri okuri = new OkuriEngine().open(store, OkuriOptions.defaults());
 * }</pre>
 */
public final class OkuriEngine implements EngineProvider {
  /** An engine, which has no state of its own. */
  public OkuriEngine() {}

  @Override
  public Okuri open(StoreUrl url, OkuriOptions options) {
    ConditionalObjectStore store = Stores.open(url, options.classLoader());
    try {
      return new EmbeddedOkuri(new LoopBridge(store, options), store::close);
    } catch (RuntimeException | Error e) {
      store.close();
      throw e;
    }
  }

  @Override
  public Okuri open(ConditionalObjectStore store, OkuriOptions options) {
    return new EmbeddedOkuri(new LoopBridge(store, options), () -> {});
  }
}
