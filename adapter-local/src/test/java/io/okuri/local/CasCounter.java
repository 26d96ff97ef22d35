package io.okuri.local;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/** A number kept by compare-and-swap, and repeated through its body so that a torn one shows. */
final class CasCounter {
  static final String KEY = "manifests/Jobs/0.0";

  private static final int BODY_BYTES = 32 << 10;

  private CasCounter() {}

  /** Adds one, {@code times} over, and returns the last version written. */
  static Version add(ConditionalObjectStore store, int times) {
    int added = 0;
    while (true) {
      Optional<StoredObject> current = store.read(KEY);
      WriteResult result =
          current.isEmpty()
              ? store.create(KEY, encode(1))
              : store.replace(
                  KEY, current.get().version(), encode(decode(current.get().body()) + 1));
      if (result instanceof WriteResult.Unknown unknown) {
        throw unknown.cause();
      }
      if (result instanceof WriteResult.Applied applied && ++added == times) {
        return applied.version();
      }
    }
  }

  static long value(ConditionalObjectStore store) {
    return decode(store.read(KEY).orElseThrow().body());
  }

  static long decode(byte[] body) {
    long value = ByteBuffer.wrap(body).getLong();
    if (!Arrays.equals(body, encode(value))) {
      throw new AssertionError("the body of " + value + " is torn");
    }
    return value;
  }

  private static byte[] encode(long value) {
    ByteBuffer body = ByteBuffer.allocate(BODY_BYTES);
    while (body.hasRemaining()) {
      body.putLong(value);
    }
    return body.array();
  }
}
