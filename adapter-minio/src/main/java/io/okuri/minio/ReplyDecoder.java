package io.okuri.minio;

import io.minio.GetObjectResponse;
import io.minio.errors.XmlParserException;
import io.minio.messages.Item;
import io.minio.messages.ListBucketResultV2;
import io.okuri.spi.KeyPage;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.support.ByteRange;
import io.okuri.support.Causes;
import io.okuri.support.NotSentException;
import io.okuri.support.Replies;
import io.okuri.support.UnusableReplyException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import okhttp3.Headers;

/**
 * Turns successful replies into the SPI's values. It validates each, so that a truncated reply is
 * never taken for a shorter object or listing.
 */
final class ReplyDecoder {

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
    return Replies.version(reply.get("ETag"));
  }

  static KeyPage page(ListBucketResultV2 reply, String root) {
    Optional<String> next =
        reply.isTruncated() ? Optional.ofNullable(reply.nextContinuationToken()) : Optional.empty();
    if (reply.isTruncated() && next.isEmpty()) {
      throw new UnusableReplyException("lists some keys and gives no way to the rest");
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
    boolean chunked = reply.headers().get("Transfer-Encoding") != null;
    return Replies.body(reply, declared == null ? null : Long.valueOf(declared), chunked);
  }

  /** Waits for a request whose reply the SDK parses as XML. */
  static <T> T parsed(CompletableFuture<T> request) {
    try {
      return request.join();
    } catch (RuntimeException e) {
      throw Causes.causedBy(e, XmlParserException.class)
              && !Causes.causedBy(e, NotSentException.class)
          ? new UnusableReplyException("is not what MinIO sends")
          : e;
    }
  }
}
