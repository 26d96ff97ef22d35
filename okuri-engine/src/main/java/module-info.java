/** The queue, on any store. An application reaches it through {@link io.okuri.Okuri#open}. */
@SuppressWarnings("module") // okuri-peers is built after this module.
module io.okuri.engine {
  requires transitive io.okuri.api;
  requires static org.jspecify;

  exports io.okuri.engine;
  exports io.okuri.engine.transport to
      io.okuri.peers;

  uses io.okuri.engine.transport.PeerNetwork.Provider;

  provides io.okuri.spi.EngineProvider with
      io.okuri.engine.OkuriEngine;
}
