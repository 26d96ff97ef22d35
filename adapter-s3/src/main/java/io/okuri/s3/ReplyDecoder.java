package io.okuri.s3;

import io.okuri.spi.KeyPage;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.support.ByteRange;
import io.okuri.support.Replies;
import io.okuri.support.UnusableReplyException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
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

  private ReplyDecoder() {}

  static StoredObject object(GetObjectResponse reply, InputStream body) throws IOException {
    Version version = Replies.version(reply.eTag());
    return new StoredObject(readFully(reply, body), version);
  }

  static byte[] range(GetObjectResponse reply, InputStream body, ByteRange range)
      throws IOException {
    byte[] bytes = readFully(reply, body);
    // HTTP lets a server or a cache ignore the Range header.
    return reply.contentRange() == null ? range.cutFrom(bytes) : bytes;
  }

  static KeyPage page(ListObjectsV2Response reply, String root) {
    if (reply.isTruncated() == null) {
      throw new UnusableReplyException("is not a listing");
    }
    Optional<String> next =
        Optional.ofNullable(reply.nextContinuationToken()).filter(token -> reply.isTruncated());
    if (reply.isTruncated() && next.isEmpty()) {
      throw new UnusableReplyException("lists some keys and gives no way to the rest");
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
    boolean chunked = reply.sdkHttpResponse().firstMatchingHeader("Transfer-Encoding").isPresent();
    return Replies.body(body, reply.contentLength(), chunked);
  }
}
