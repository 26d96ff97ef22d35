package io.okuri.r2;

import io.okuri.fixtures.contract.AdapterUnderTest;

/** Stores with explicit credentials and endpoint. */
final class TestStores {
  static final AdapterUnderTest ADAPTER =
      (url, credentials) -> R2Store.builder(url).credentials(credentials::get).build();

  private TestStores() {}
}
