package io.okuri.engine.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.okuri.UnsupportedFormatException;
import io.okuri.engine.model.Bytes;
import java.nio.ByteBuffer;
import java.util.Locale;

/**
 * The wrapping that every object begins with. Its layout is the same in every version of the
 * format, so that a node can tell damage from something newer than it knows.
 */
enum ObjectFrame {
  MANIFEST("OKMF"),
  SEGMENT("OKSG"),
  PAGE("OKPG"),
  KEYS("OKDK"),
  LEASE("OKLS");

  private static final int VERSION = 1;

  /** The first release that reads {@link #VERSION}, for older nodes to name in their error. */
  private static final String RELEASE = "0.1";

  private static final int OVERHEAD = 24;

  private final int magic;

  ObjectFrame(String name) {
    this.magic = ByteBuffer.wrap(name.getBytes(US_ASCII)).getInt();
  }

  Bytes wrap(ByteWriter payload) {
    Bytes content = payload.bytes();
    ByteWriter out = new ByteWriter(OVERHEAD + content.length());
    out.i32(magic);
    out.varint(VERSION);
    out.text(RELEASE);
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
    ByteReader in = new ByteReader(key, bytes);
    ByteReader payload = next(key, bytes, in);
    in.requireEnd();
    return payload;
  }

  /** Verifies the frame that {@code bytes} begin with, leaving {@code in} just past it. */
  ByteReader next(String key, Bytes bytes, ByteReader in) {
    if (in.i32() != magic) {
      throw in.damage(
          "it is not an okuri " + (this == KEYS ? "run of keys" : name().toLowerCase(Locale.ROOT)));
    }
    long version = in.varint();
    String release = in.text();
    Bytes payload = in.sized();
    int actual = bytes.slice(0, in.consumed()).checksum();
    in.require(in.i32() == actual, "its checksum does not match");
    if (version != VERSION) {
      throw new UnsupportedFormatException(
          "%s has format version %d, and this node knows only %d: use okuri %s or later"
              .formatted(key, version, VERSION, release.replaceAll("[^0-9A-Za-z.-]", "")));
    }
    return new ByteReader(key, payload);
  }
}
