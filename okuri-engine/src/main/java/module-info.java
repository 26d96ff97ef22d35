/** The queue, on any store. An application reaches it through {@link io.okuri.Okuri#open}. */
module io.okuri.engine {
  requires transitive io.okuri.api;
  requires static org.jspecify;

  exports io.okuri.engine;

  provides io.okuri.spi.EngineProvider with
      io.okuri.engine.OkuriEngine;
}
