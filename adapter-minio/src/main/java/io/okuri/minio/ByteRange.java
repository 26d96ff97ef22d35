package io.okuri.minio;

import java.util.Arrays;

/** The part of an object that a read asks for. It may reach past the object's end. */
record ByteRange(long offset, int length) {
  ByteRange {
    // MinIO ignores a malformed Range header, and would send the whole object instead.
    if (offset < 0 || length < 1) {
      throw new IllegalArgumentException("cannot read " + length + " bytes from offset " + offset);
    }
  }

  String header() {
    return "bytes=" + offset + "-" + (offset + Math.min(length - 1, Long.MAX_VALUE - offset));
  }

  byte[] cutFrom(byte[] whole) {
    int from = (int) Math.min(offset, whole.length);
    return Arrays.copyOfRange(whole, from, from + Math.min(length, whole.length - from));
  }
}
