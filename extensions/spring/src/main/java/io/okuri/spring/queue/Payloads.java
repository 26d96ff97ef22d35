package io.okuri.spring.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.Message;
import io.okuri.spring.PayloadCodec;
import java.io.IOException;
import java.lang.reflect.Type;

/** Bodies and results: text and bytes as they are, and all else through the codec. */
public record Payloads(PayloadCodec codec) {
  public Message toMessage(Object payload) {
    return payload instanceof Message message ? message : Message.of(write(payload));
  }

  /**
   * The bytes of a value.
   *
   * @throws IllegalArgumentException if the codec cannot write it
   */
  public byte[] write(Object value) {
    if (value instanceof byte[] bytes) {
      return bytes;
    } else if (value instanceof String text) {
      return text.getBytes(UTF_8);
    }
    try {
      return codec.write(value);
    } catch (IOException | RuntimeException e) {
      throw new IllegalArgumentException("cannot write a " + value.getClass().getName(), e);
    }
  }

  /**
   * The value of some bytes.
   *
   * @throws IllegalArgumentException if they are not of that type, or stand for null
   */
  public Object read(byte[] bytes, Type type) {
    if (type.equals(byte[].class)) {
      return bytes;
    } else if (type.equals(String.class)) {
      return new String(bytes, UTF_8);
    }
    Object value;
    try {
      value = codec.read(bytes, type);
    } catch (IOException | RuntimeException e) {
      throw new IllegalArgumentException("it is not a " + type.getTypeName(), e);
    }
    if (value == null) {
      throw new IllegalArgumentException("it is null, and not a " + type.getTypeName());
    }
    return value;
  }
}
