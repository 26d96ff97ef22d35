/** What applications and adapter authors compile against. */
module io.okuri.api {
  requires static org.jspecify;

  exports io.okuri;
  exports io.okuri.spi;

  uses io.okuri.spi.EngineProvider;
  uses io.okuri.spi.StoreProvider;
}
