package io.okuri.engine.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.engine.value.Bytes;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** Writes the format's primitive values. */
public final class ByteWriter {
  private ByteBuffer buffer;

  public ByteWriter(int expectedSize) {
    buffer = ByteBuffer.allocate(expectedSize);
  }

  public void u8(int value) {
    room(1).put((byte) value);
  }

  public void flag(boolean value) {
    u8(value ? 1 : 0);
  }

  public void i32(int value) {
    room(4).putInt(value);
  }

  public void i64(long value) {
    room(8).putLong(value);
  }

  public void varint(long value) {
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      u8((int) rest | 0x80);
      rest >>>= 7;
    }
    u8((int) rest);
  }

  public void signed(long value) {
    varint((value << 1) ^ (value >> 63));
  }

  public void uuid(UUID value) {
    i64(value.getMostSignificantBits());
    i64(value.getLeastSignificantBits());
  }

  public void duration(Duration value) {
    varint(value.toMillis());
  }

  public void instant(Instant value) {
    signed(value.toEpochMilli());
  }

  public <T> void choice(T value, List<T> values) {
    varint(values.indexOf(value));
  }

  public void text(String value) {
    sized(Bytes.wrap(value.getBytes(UTF_8)));
  }

  public void sized(Bytes value) {
    varint(value.length());
    raw(value.buffer());
  }

  public void raw(ByteBuffer value) {
    room(value.remaining()).put(value);
  }

  public <T> void list(Collection<T> items, Consumer<T> item) {
    varint(items.size());
    items.forEach(item);
  }

  public <T> void optional(Optional<T> value, Consumer<T> write) {
    flag(value.isPresent());
    value.ifPresent(write);
  }

  public void texts(Map<String, String> map) {
    list(
        map.entrySet(),
        entry -> {
          text(entry.getKey());
          text(entry.getValue());
        });
  }

  /** What has been written so far. Later writes leave it as it is. */
  public Bytes bytes() {
    return Bytes.wrap(buffer.array()).slice(0, buffer.position());
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      int capacity = Math.max(2 * buffer.capacity(), buffer.position() + bytes);
      buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
    }
    return buffer;
  }
}
