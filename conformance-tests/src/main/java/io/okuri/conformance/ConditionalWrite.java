package io.okuri.conformance;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.Optional;

/** A conditional write: a create, or a replace of the {@code expected} version. */
@SuppressWarnings("ArrayRecordComponent") // Writes are never compared.
record ConditionalWrite(String key, Optional<Version> expected, byte[] body) {
  static ConditionalWrite create(String key, byte[] body) {
    return new ConditionalWrite(key, Optional.empty(), body);
  }

  static ConditionalWrite replace(String key, Version expected, byte[] body) {
    return new ConditionalWrite(key, Optional.of(expected), body);
  }

  WriteResult sendTo(ConditionalObjectStore store) {
    return expected.isPresent()
        ? store.replace(key, expected.get(), body)
        : store.create(key, body);
  }
}
