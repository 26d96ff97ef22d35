package io.okuri.engine.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.okuri.UnsupportedFormatException;
import io.okuri.engine.value.Bytes;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;

/**
 * The wrapping that every object begins with. Its layout is the same in every version of the
 * format, so that a node can tell damage from something newer than it knows.
 */
enum ObjectFrame {
  MANIFEST("OKMF", 2),
  SEGMENT("OKSG", 1),
  PAGE("OKPG", 1),
  KEYS("OKDK", 1),
  LEASE("OKLS", 2),
  COORDINATOR("OKCO", 2),
  RECORDS("OKJR", 2),
  RESULTS("OKRS", 2);

  /**
   * For each version from 1, the first release that reads it, for older nodes to name in their
   * error.
   */
  private static final List<String> RELEASES = List.of("0.1", "0.2");

  private static final int OVERHEAD = 24;

  /** A verified frame's version and payload. */
  record Opened(int version, ByteReader payload) {}

  private final int magic;

  /** The last version in which this kind of object changed. */
  private final int newest;

  ObjectFrame(String name, int newest) {
    this.newest = newest;
    this.magic = ByteBuffer.wrap(name.getBytes(US_ASCII)).getInt();
  }

  static UnsupportedFormatException tooNew(String what, String release) {
    return new UnsupportedFormatException(
        "%s: use okuri %s or later".formatted(what, release.replaceAll("[^0-9A-Za-z.-]", "")));
  }

  Bytes wrap(ByteWriter payload) {
    return wrap(1, payload);
  }

  Bytes wrap(int version, ByteWriter payload) {
    Bytes content = payload.bytes();
    ByteWriter out = new ByteWriter(OVERHEAD + content.length());
    out.i32(magic);
    out.varint(version);
    out.text(RELEASES.get(version - 1));
    out.sized(content);
    out.i32(out.bytes().checksum());
    return out.bytes();
  }

  /** The checksum that a whole frame ends with. */
  static int checksumOf(Bytes frame) {
    return frame.buffer().getInt(frame.length() - Integer.BYTES);
  }

  boolean begins(Bytes bytes) {
    return bytes.length() >= Integer.BYTES && bytes.buffer().getInt() == magic;
  }

  /** Verifies bytes that are one whole frame, and returns a reader of its payload. */
  ByteReader unwrap(String key, Bytes bytes) {
    return open(key, bytes).payload();
  }

  /** As {@link #unwrap}, for a kind that has several versions. */
  Opened open(String key, Bytes bytes) {
    ByteReader in = new ByteReader(key, bytes);
    Opened frame = next(key, bytes, in);
    in.requireEnd();
    return frame;
  }

  /** Verifies the frame that {@code bytes} begin with, leaving {@code in} just past it. */
  Opened next(String key, Bytes bytes, ByteReader in) {
    if (in.i32() != magic) {
      throw in.damage(
          "it is not an okuri "
              + (this == KEYS || this == RECORDS ? "run of " : "")
              + name().toLowerCase(Locale.ROOT));
    }
    long version = in.varint();
    String release = in.text();
    Bytes payload = in.sized();
    int actual = bytes.slice(0, in.consumed()).checksum();
    in.require(in.i32() == actual, "its checksum does not match");
    if (version < 1 || version > newest) {
      throw tooNew(
          "%s has format version %d, and this node knows only up to %d"
              .formatted(key, version, newest),
          release);
    }
    return new Opened((int) version, new ByteReader(key, payload));
  }
}
