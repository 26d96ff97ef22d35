package io.okuri.s3;

import io.okuri.spi.KeyPage;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.support.ByteRange;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * Turns successful replies into the SPI's values. It validates each, so that a truncated reply is
 * never taken for a shorter object or listing.
 *
 * <p>Bodies are read inside the SDK's call. A stream that it had returned would be past the reach
 * of the call's deadline.
 */
final class ReplyDecoder {
  /** A reply that says "success" but is not what S3 sends, as from a web server on that port. */
  static final class UnusableException extends RuntimeException {
    private UnusableException(String problem) {
      super(problem);
    }
  }

  private ReplyDecoder() {}

  static StoredObject object(GetObjectResponse reply, InputStream body) throws IOException {
    Version version = version(reply.eTag());
    return new StoredObject(readFully(reply, body), version);
  }

  static byte[] range(GetObjectResponse reply, InputStream body, ByteRange range)
      throws IOException {
    byte[] bytes = readFully(reply, body);
    // HTTP lets a server or a cache ignore the Range header.
    return reply.contentRange() == null ? range.cutFrom(bytes) : bytes;
  }

  static Version version(@Nullable String eTag) {
    if (eTag == null || eTag.isEmpty()) {
      throw new UnusableException("has no ETag");
    }
    return new Version(eTag);
  }

  static KeyPage page(ListObjectsV2Response reply, String root) {
    if (reply.isTruncated() == null) {
      throw new UnusableException("is not a listing");
    }
    Optional<String> next =
        Optional.ofNullable(reply.nextContinuationToken()).filter(token -> reply.isTruncated());
    if (reply.isTruncated() && next.isEmpty()) {
      throw new UnusableException("lists some keys and gives no way to the rest");
    }
    List<String> keys =
        reply.contents().stream()
            .map(S3Object::key)
            .filter(key -> !key.endsWith("/")) // the marker of a "folder" made in a console
            .map(key -> key.substring(root.length()))
            .toList();
    return new KeyPage(keys, next);
  }

  /** Reads into one array of the right size, where the SDK's own reader would hold three. */
  private static byte[] readFully(GetObjectResponse reply, InputStream body) throws IOException {
    Long length = reply.contentLength();
    if (length == null) {
      if (reply.sdkHttpResponse().firstMatchingHeader("Transfer-Encoding").isEmpty()) {
        throw new UnusableException("has no length, so it may have been cut short");
      }
      return body.readAllBytes(); // fails unless the last chunk arrives
    }
    if (length > Integer.MAX_VALUE) {
      throw new UnusableException("is an object of " + length + " bytes, too large to be okuri's");
    }
    byte[] bytes = new byte[length.intValue()];
    int received = body.readNBytes(bytes, 0, bytes.length);
    if (received < bytes.length) {
      throw new EOFException("the reply ended after " + received + " of " + length + " bytes");
    }
    return bytes;
  }
}
