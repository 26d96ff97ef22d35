package io.okuri.support;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** The checksums that writes carry, so that a server refuses a body that was damaged. */
public final class Checksums {
  private Checksums() {}

  /** For {@code Content-MD5}, which Object Lock needs and every server with S3's API takes. */
  public static byte[] md5(byte[] body) {
    try {
      return MessageDigest.getInstance("MD5").digest(body);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("this JVM has no MD5", e);
    }
  }

  /** For Amazon's directory buckets, which take no MD5. */
  public static byte[] crc32(byte[] body) {
    return bigEndian(new CRC32(), body);
  }

  /** For Cloud Storage. */
  public static byte[] crc32c(byte[] body) {
    return bigEndian(new CRC32C(), body);
  }

  /** A checksum as a header carries it. */
  public static String base64(byte[] checksum) {
    return Base64.getEncoder().encodeToString(checksum);
  }

  private static byte[] bigEndian(Checksum sum, byte[] body) {
    sum.update(body);
    return ByteBuffer.allocate(Integer.BYTES).putInt((int) sum.getValue()).array();
  }
}
