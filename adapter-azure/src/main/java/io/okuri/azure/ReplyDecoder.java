package io.okuri.azure;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.rest.PagedResponse;
import com.azure.core.http.rest.Response;
import com.azure.core.util.FluxUtil;
import com.azure.storage.blob.models.BlobDownloadAsyncResponse;
import com.azure.storage.blob.models.BlobItem;
import io.okuri.spi.KeyPage;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.support.ByteRange;
import io.okuri.support.Replies;
import io.okuri.support.UnusableReplyException;
import java.io.EOFException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import reactor.core.publisher.Mono;

/**
 * Turns successful replies into the SPI's values. It validates each, so that a truncated reply is
 * never taken for a shorter object or listing.
 */
final class ReplyDecoder {

  private ReplyDecoder() {}

  static Mono<StoredObject> object(BlobDownloadAsyncResponse reply) {
    Version version = version(reply);
    return body(reply).map(bytes -> new StoredObject(bytes, version));
  }

  static Mono<byte[]> range(BlobDownloadAsyncResponse reply, ByteRange range) {
    version(reply); // Every blob has one, and a web page has none.
    // The range travels in a header of Azure's own, which a cache on the way may not know.
    boolean whole = reply.getHeaders().getValue(HttpHeaderName.CONTENT_RANGE) == null;
    return body(reply).map(bytes -> whole ? range.cutFrom(bytes) : bytes);
  }

  /** The SDK takes the quotes off an ETag, but leaves one of them on a weak one. */
  static Version version(Response<?> reply) {
    String eTag = reply.getHeaders().getValue(HttpHeaderName.ETAG);
    return Replies.version(eTag == null ? null : eTag.replace("\"", ""));
  }

  /** The SDK reads any XML at all as a listing with nothing in it. */
  static PagedResponse<BlobItem> listing(PagedResponse<BlobItem> reply) {
    if (reply.getHeaders().getValue(HttpHeaderName.X_MS_REQUEST_ID) == null) {
      throw new UnusableReplyException("is not a listing");
    }
    return reply;
  }

  static KeyPage page(PagedResponse<BlobItem> listing, String root) {
    List<String> keys =
        listing.getValue().stream()
            .filter(blob -> !isDirectory(blob))
            .map(blob -> blob.getName().substring(root.length()))
            .toList();
    return new KeyPage(
        keys, Optional.ofNullable(listing.getContinuationToken()).filter(next -> !next.isEmpty()));
  }

  /** A directory of a hierarchical namespace, or the marker of a "folder" that some tool made. */
  private static boolean isDirectory(BlobItem blob) {
    Map<String, String> metadata = Optional.ofNullable(blob.getMetadata()).orElse(Map.of());
    return blob.getName().endsWith("/")
        || metadata.entrySet().stream()
            .anyMatch(
                entry ->
                    entry.getKey().equalsIgnoreCase("hdi_isfolder")
                        && Boolean.parseBoolean(entry.getValue()));
  }

  private static Mono<byte[]> body(BlobDownloadAsyncResponse reply) {
    Long length = reply.getDeserializedHeaders().getContentLength();
    return FluxUtil.collectBytesInByteBufferStream(reply.getValue())
        .filter(bytes -> length == null || bytes.length == length)
        .switchIfEmpty(Mono.error(() -> new EOFException("the reply was cut short")));
  }
}
