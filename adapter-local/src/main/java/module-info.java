/** The {@code file:} and {@code mem:} stores. */
module io.okuri.local {
  requires transitive io.okuri.api;
  requires static org.jspecify;

  exports io.okuri.local;

  provides io.okuri.spi.StoreProvider with
      io.okuri.local.DirectoryStoreProvider,
      io.okuri.local.MemoryStoreProvider;
}
