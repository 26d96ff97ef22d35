package io.okuri.conformance;

import io.okuri.StoreException;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.StoredObject;
import io.okuri.spi.WriteResult;
import java.util.Collection;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.zip.CRC32;

/** Formats replies for traces and failures. Different replies give different text. */
final class ReplyText {
  private static final int KEYS_SHOWN = 8;

  private ReplyText() {}

  static String of(Object reply) {
    if (reply instanceof Optional<?> optional) {
      return optional.map(ReplyText::of).orElse("absent");
    } else if (reply instanceof byte[] body) {
      CRC32 checksum = new CRC32();
      checksum.update(body);
      return "%d bytes #%08x".formatted(body.length, checksum.getValue());
    } else if (reply instanceof StoredObject object) {
      return of(object.body()) + " at version " + object.version().token();
    } else if (reply instanceof ReadResult.Absent) {
      return "absent";
    } else if (reply instanceof ReadResult.Unchanged) {
      return "unchanged";
    } else if (reply instanceof WriteResult.Applied applied) {
      return "applied at version " + applied.version().token();
    } else if (reply instanceof WriteResult.Refused) {
      return "refused";
    } else if (reply instanceof WriteResult.Unknown unknown) {
      return "unknown (" + of(unknown.cause()) + ")";
    } else if (reply instanceof StoreException failure) {
      return failure.kind() + ": " + failure.getMessage();
    } else if (reply instanceof KeyPage page) {
      return page.keys().size() + " keys" + (page.next().isPresent() ? ", and more" : "");
    } else if (reply instanceof StoreDescription description) {
      return description.server();
    }
    return reply.toString();
  }

  /** The first few keys, and how many more there are. */
  static String some(Collection<String> keys) {
    String first = keys.stream().limit(KEYS_SHOWN).collect(Collectors.joining(", "));
    return keys.size() > KEYS_SHOWN
        ? first + " and " + (keys.size() - KEYS_SHOWN) + " more"
        : first;
  }
}
