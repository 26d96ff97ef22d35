package io.okuri.engine.value;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** An immutable run of bytes. It shares its array, which nobody changes after wrapping it. */
public final class Bytes {
  private final byte[] array;
  private final int offset;
  private final int length;

  private Bytes(byte[] array, int offset, int length) {
    this.array = array;
    this.offset = offset;
    this.length = length;
  }

  public static Bytes wrap(byte[] array) {
    return new Bytes(array, 0, array.length);
  }

  public int length() {
    return length;
  }

  /** The bytes from {@code start}: {@code count} of them, or as many as there are. */
  public Bytes slice(int start, int count) {
    int skipped = Math.min(start, length);
    return new Bytes(array, offset + skipped, Math.min(count, length - skipped));
  }

  public ByteBuffer buffer() {
    return ByteBuffer.wrap(array, offset, length).slice();
  }

  public byte[] copy() {
    return Arrays.copyOfRange(array, offset, offset + length);
  }

  /** The bytes as an array that must not be changed, copied only if they are part of one. */
  public byte[] shared() {
    return length == array.length ? array : copy();
  }

  public int checksum() {
    CRC32C crc = new CRC32C();
    crc.update(array, offset, length);
    return (int) crc.getValue();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bytes that && buffer().equals(that.buffer());
  }

  @Override
  public int hashCode() {
    return checksum();
  }

  @Override
  public String toString() {
    return length + " bytes";
  }
}
