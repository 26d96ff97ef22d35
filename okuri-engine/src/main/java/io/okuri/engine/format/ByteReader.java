package io.okuri.engine.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.DamagedObjectException;
import io.okuri.QueueName;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.Positions;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Reads the format's primitive values. No length is believed beyond the bytes that remain, so bad
 * input costs no more memory than its own size suggests.
 */
public final class ByteReader {
  private final String key;
  private final Bytes bytes;
  private final ByteBuffer buffer;

  public ByteReader(String key, Bytes bytes) {
    this.key = key;
    this.bytes = bytes;
    this.buffer = bytes.buffer();
  }

  /** A reader of a part of an object, which must have the length and checksum that vouch for it. */
  public static ByteReader ofVerified(
      String key, Bytes bytes, int length, int checksum, String what) {
    ByteReader in = new ByteReader(key, bytes);
    in.require(bytes.length() == length, "it is truncated");
    in.require(bytes.checksum() == checksum, what + "'s checksum does not match");
    return in;
  }

  public int u8() {
    return next(1).get() & 0xFF;
  }

  public boolean flag() {
    return atMost(1) == 1;
  }

  public int i32() {
    return next(4).getInt();
  }

  public long i64() {
    return next(8).getLong();
  }

  /** A count, position or other number that is far too small to overflow in a sum. */
  public long varint() {
    long value = unsigned();
    require(value >= 0 && value < Positions.LIMIT, "a number is out of range");
    return value;
  }

  public int atMost(int max) {
    long value = varint();
    require(value <= max, "a number is out of range");
    return (int) value;
  }

  public long signed() {
    long value = varint();
    return (value >>> 1) ^ -(value & 1);
  }

  public UUID uuid() {
    return new UUID(i64(), i64());
  }

  public Duration duration() {
    return Duration.ofMillis(varint());
  }

  public Instant instant() {
    return Instant.ofEpochMilli(signed());
  }

  public <T> T choice(List<T> values) {
    return values.get(atMost(values.size() - 1));
  }

  public String text() {
    return new String(sized().shared(), UTF_8);
  }

  public Bytes sized() {
    return raw(atMost(Integer.MAX_VALUE));
  }

  public Bytes raw(int length) {
    int start = next(length).position();
    buffer.position(start + length);
    return bytes.slice(start, length);
  }

  public Bytes rest() {
    return raw(buffer.remaining());
  }

  /** The length of a list whose every item takes a byte or more. */
  public int count() {
    return atMost(buffer.remaining());
  }

  public <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    for (int left = count(); left > 0; left--) {
      items.add(item.get());
    }
    return items;
  }

  /** Reads a count and as many entries into {@code map}, which it returns. */
  public <K, V, M extends Map<K, V>> M entries(M map, Supplier<K> key, Supplier<V> value) {
    for (int left = count(); left > 0; left--) {
      map.put(key.get(), value.get());
    }
    return map;
  }

  public <T> Optional<T> optional(Supplier<T> value) {
    return flag() ? Optional.of(value.get()) : Optional.empty();
  }

  public QueueName queueName() {
    try {
      return new QueueName(text());
    } catch (IllegalArgumentException e) {
      throw damage("a queue's name is invalid");
    }
  }

  public Map<String, String> texts() {
    int count = count();
    if (count == 0) {
      return Map.of();
    }
    Map<String, String> map = new TreeMap<>();
    for (int i = 0; i < count; i++) {
      map.put(text(), text());
    }
    return Collections.unmodifiableMap(map);
  }

  public int consumed() {
    return buffer.position();
  }

  public void requireEnd() {
    require(!buffer.hasRemaining(), "it has bytes past its end");
  }

  public void require(boolean condition, String problem) {
    if (!condition) {
      throw damage(problem);
    }
  }

  public DamagedObjectException damage(String problem) {
    return new DamagedObjectException(key, problem);
  }

  private long unsigned() {
    long value = 0;
    for (int shift = 0; shift < 63; shift += 7) {
      int part = u8();
      value |= (long) (part & 0x7F) << shift;
      if (part < 0x80) {
        return value;
      }
    }
    throw damage("a number is out of range");
  }

  private ByteBuffer next(int length) {
    require(length >= 0 && buffer.remaining() >= length, "it is truncated");
    return buffer;
  }
}
