/** Names neither the engine nor an adapter, which are found as services. */
module com.example.shop {
  requires io.okuri.api;
}
