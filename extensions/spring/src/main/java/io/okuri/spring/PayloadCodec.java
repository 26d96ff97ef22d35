package io.okuri.spring;

import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Turns payloads and results into bytes, and back. By default it is the application's own JSON
 * mapper. Declare a bean of this type to use something else. It never sees a {@code String} or a
 * {@code byte[]}.
 */
public interface PayloadCodec {
  /** The bytes of a value. */
  byte[] write(Object value) throws IOException;

  /** Reads a value of a type that the code has declared. */
  @Nullable Object read(byte[] bytes, Type type) throws IOException;
}
