package io.okuri.r2;

import io.okuri.fixtures.contract.Adapter;

/** Stores with explicit credentials and endpoint. */
final class TestStores {
  static final Adapter ADAPTER =
      (url, credentials) -> R2Store.builder(url).credentials(credentials::get).build();

  private TestStores() {}
}
