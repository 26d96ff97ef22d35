package io.okuri.minio;

import io.minio.GetObjectResponse;
import io.minio.messages.Item;
import io.minio.messages.ListBucketResultV2;
import io.okuri.spi.KeyPage;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.support.ByteRange;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import okhttp3.Headers;

/**
 * Turns successful replies into the SPI's values. It validates each, so that a truncated reply is
 * never taken for a shorter object or listing.
 */
final class ReplyDecoder {
  /** A reply that says "success" but is not what MinIO sends, as from its console's port. */
  static final class UnusableException extends RuntimeException {
    UnusableException(String problem) {
      super(problem);
    }
  }

  private ReplyDecoder() {}

  static StoredObject object(GetObjectResponse reply) throws IOException {
    Version version = version(reply.headers());
    return new StoredObject(readFully(reply), version);
  }

  static byte[] range(GetObjectResponse reply, ByteRange range) throws IOException {
    byte[] bytes = readFully(reply);
    // HTTP lets a server or a cache ignore the Range header.
    return reply.headers().get("Content-Range") == null ? range.cutFrom(bytes) : bytes;
  }

  /** Takes the ETag with its quotes, which the SDK strips and a condition needs. */
  static Version version(Headers reply) {
    return Optional.ofNullable(reply.get("ETag"))
        .filter(eTag -> !eTag.isEmpty())
        .map(Version::new)
        .orElseThrow(() -> new UnusableException("has no ETag"));
  }

  static KeyPage page(ListBucketResultV2 reply, String root) {
    Optional<String> next =
        reply.isTruncated() ? Optional.ofNullable(reply.nextContinuationToken()) : Optional.empty();
    if (reply.isTruncated() && next.isEmpty()) {
      throw new UnusableException("lists some keys and gives no way to the rest");
    }
    List<String> keys = new ArrayList<>();
    for (Item item : reply.contents()) {
      item.setEncodingType(reply.encodingType());
      String key = item.objectName();
      if (!key.endsWith("/")) { // the marker of a "folder" made in a console
        keys.add(key.substring(root.length()));
      }
    }
    return new KeyPage(keys, next);
  }

  private static byte[] readFully(GetObjectResponse reply) throws IOException {
    String declared = reply.headers().get("Content-Length");
    if (declared == null) {
      if (reply.headers().get("Transfer-Encoding") == null) {
        throw new UnusableException("has no length, so it may have been cut short");
      }
      return reply.readAllBytes(); // fails unless the last chunk arrives
    }
    long length = Long.parseLong(declared);
    if (length > Integer.MAX_VALUE) {
      throw new UnusableException("is an object of " + length + " bytes, too large to be okuri's");
    }
    byte[] bytes = new byte[(int) length];
    if (reply.readNBytes(bytes, 0, bytes.length) < bytes.length) {
      throw new EOFException("the reply ended before its " + length + " bytes");
    }
    return bytes;
  }
}
