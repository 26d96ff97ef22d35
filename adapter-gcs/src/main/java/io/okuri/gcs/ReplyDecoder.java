package io.okuri.gcs;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.google.api.client.http.HttpResponse;
import com.google.api.client.json.GenericJson;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.storage.model.Objects;
import com.google.api.services.storage.model.StorageObject;
import io.okuri.spi.KeyPage;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.support.ByteRange;
import io.okuri.support.Replies;
import io.okuri.support.UnusableReplyException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns successful replies into the SPI's values. It validates each, so that a truncated reply is
 * never taken for a shorter object or listing. Each method reads its reply to the end.
 */
final class ReplyDecoder {
  private static final Pattern GENERATION = Pattern.compile("[1-9][0-9]{0,18}");

  private ReplyDecoder() {}

  /** The generation that a version stands for. Never 0, which as a condition means "absent". */
  static OptionalLong generationOf(Version version) {
    return GENERATION.matcher(version.token()).matches()
            && Long.parseUnsignedLong(version.token()) > 0
        ? OptionalLong.of(Long.parseLong(version.token()))
        : OptionalLong.empty();
  }

  static StoredObject object(HttpResponse reply) throws IOException {
    byte[] body = readFully(reply);
    return new StoredObject(
        body, version(reply.getHeaders().getFirstHeaderStringValue("x-goog-generation")));
  }

  static byte[] range(HttpResponse reply, ByteRange range) throws IOException {
    byte[] bytes = object(reply).body();
    return reply.getHeaders().getContentRange() != null ? bytes : range.cutFrom(bytes);
  }

  static Version written(HttpResponse reply) throws IOException {
    return version(resource(reply, StorageObject.class, "storage#object").getGeneration());
  }

  static KeyPage page(HttpResponse reply, String root) throws IOException {
    Objects page = resource(reply, Objects.class, "storage#objects");
    List<String> keys =
        requireNonNullElse(page.getItems(), List.<StorageObject>of()).stream()
            .map(StorageObject::getName)
            .filter(name -> !name.endsWith("/")) // the marker of a "folder" made in a console
            .map(name -> name.substring(root.length()))
            .toList();
    return new KeyPage(
        keys, Optional.ofNullable(page.getNextPageToken()).filter(token -> !token.isEmpty()));
  }

  /** Every resource of the JSON API says what kind it is. */
  static <T extends GenericJson> T resource(HttpResponse reply, Class<T> type, String kind)
      throws IOException {
    InputStream json = new ByteArrayInputStream(readFully(reply));
    T resource;
    try {
      resource = GsonFactory.getDefaultInstance().fromInputStream(json, type);
    } catch (IOException | RuntimeException notJson) {
      resource = null;
    }
    if (resource == null || !kind.equals(resource.get("kind"))) {
      throw new UnusableReplyException("is not a " + kind);
    }
    return resource;
  }

  /** A reply's body. Closing it releases the connection. */
  static InputStream content(HttpResponse reply) throws IOException {
    return requireNonNullElseGet(reply.getContent(), InputStream::nullInputStream);
  }

  private static Version version(@Nullable Object generation) {
    if (generation == null || !GENERATION.matcher(generation.toString()).matches()) {
      throw new UnusableReplyException("has no generation");
    }
    return new Version(generation.toString());
  }

  private static byte[] readFully(HttpResponse reply) throws IOException {
    try (InputStream in = content(reply)) {
      // A stream that is unzipped fails unless gzip's trailer arrives.
      boolean framed =
          reply.getHeaders().containsKey("transfer-encoding") || reply.getContentEncoding() != null;
      return Replies.body(in, reply.getHeaders().getContentLength(), framed);
    }
  }
}
