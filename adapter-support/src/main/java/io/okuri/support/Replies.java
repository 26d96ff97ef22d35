package io.okuri.support;

import io.okuri.spi.Version;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Reads what successful replies have in common, and throws if a reply is not whole. */
public final class Replies {
  private static final String WEAK = "W/";

  private Replies() {}

  /**
   * The version that an ETag stands for. A proxy that might compress a reply marks its ETag as
   * weak, and a weak one never satisfies {@code If-Match}, so the mark is taken off.
   */
  public static Version version(@Nullable String eTag) {
    String strong = eTag != null && eTag.startsWith(WEAK) ? eTag.substring(WEAK.length()) : eTag;
    if (strong == null || strong.isEmpty()) {
      throw new UnusableReplyException("has no ETag");
    }
    return new Version(strong);
  }

  /**
   * Reads a body into one array of the right size.
   *
   * @param length what the reply declares, if anything
   * @param framed whether the stream fails by itself unless the body's end arrives, as with chunks
   */
  public static byte[] body(InputStream in, @Nullable Long length, boolean framed)
      throws IOException {
    if (framed) {
      return in.readAllBytes();
    }
    if (length == null) {
      throw new UnusableReplyException("has no length, so it may have been cut short");
    }
    if (length > Integer.MAX_VALUE) {
      throw new UnusableReplyException("has " + length + " bytes, too many to be okuri's");
    }
    byte[] body = new byte[length.intValue()];
    int received = in.readNBytes(body, 0, body.length);
    if (received < body.length) {
      throw new EOFException("the reply ended after " + received + " of " + length + " bytes");
    }
    return body;
  }
}
