package io.okuri.support;

import java.util.Arrays;

/**
 * The part of an object that a read asks for. It may reach past the object's end.
 *
 * @param offset zero or more
 * @param length one or more
 */
public record ByteRange(long offset, int length) {
  /** Refuses what a server would ignore as malformed, and answer with the whole object. */
  public ByteRange {
    if (offset < 0 || length < 1) {
      throw new IllegalArgumentException("cannot read " + length + " bytes from offset " + offset);
    }
  }

  /** The value of an HTTP {@code Range} header. */
  public String header() {
    return "bytes=" + offset + "-" + (offset + Math.min(length - 1, Long.MAX_VALUE - offset));
  }

  /** This part of a whole object, for HTTP lets a server ignore the header. */
  public byte[] cutFrom(byte[] whole) {
    int from = (int) Math.min(offset, whole.length);
    return Arrays.copyOfRange(whole, from, from + Math.min(length, whole.length - from));
  }
}
